"""The script that Streamlit runs for every visit."""

from arena.process import freeze_libraries
from dashboard.frame import draw

freeze_libraries()  # Streamlit collects after every page, and would go over all their objects each time
draw()
