import streamlit as st

from svmviz.app.main import main
from svmviz.app.server import ROUTES, lifespan

app = st.App(main, routes=ROUTES, lifespan=lifespan)
