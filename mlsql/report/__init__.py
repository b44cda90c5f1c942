"""The one-file report, and the explorer that shows the same panels on live queries."""
