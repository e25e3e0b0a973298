"""Fitting the calibrator that gives each image its chance, and measuring the matches."""
