"""GA4: its export in each shape that it is loaded in, and the names that Google keeps."""
