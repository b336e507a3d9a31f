"""The Streamlit host: its server, its renderers and their workers."""
