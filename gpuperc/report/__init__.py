"""An analysis as text, figures and one HTML page."""
