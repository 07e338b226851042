"""Runs jobs in processes of this machine: confined, and watched from outside."""
