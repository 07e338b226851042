"""The drills as a static site, on JupyterLite and Pyodide: `drills site`."""
