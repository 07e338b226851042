"""Runs jobs in Pyodide, with no process or thread. `workbench/src/site` is its other half."""
