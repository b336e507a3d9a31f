"""The pages and the live view: the only place that imports Streamlit."""
