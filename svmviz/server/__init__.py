"""The Streamlit host: its server, its menus and its worker processes."""
