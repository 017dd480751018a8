"""The benchmark: run methods, keep tidy records, and draw tables and claims from them."""
