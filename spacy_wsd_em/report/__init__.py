"""What people see: tagged text, tables, plots and the review page."""
