"""Streamlit's own widgets above each page: the data, uploads, sharing."""
