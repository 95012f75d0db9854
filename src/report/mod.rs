//! Statistics, tables and the HTML viewer.
