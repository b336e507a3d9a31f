import streamlit as st

from svmviz.server.main import main
from svmviz.server.routes import ROUTES, lifespan

app = st.App(main, routes=ROUTES, lifespan=lifespan)
