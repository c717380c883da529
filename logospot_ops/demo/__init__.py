"""Invented companies, their letters and a mailroom to try Logospot on. Needs the `demo` extra."""
