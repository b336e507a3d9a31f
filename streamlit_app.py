import streamlit as st

from svmviz.server.launch import app_options
from svmviz.server.main import main

app = st.App(main, **app_options())  # `streamlit run` looks for this very call
