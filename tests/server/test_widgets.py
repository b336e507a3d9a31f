from unittest.mock import Mock

from streamlit.runtime.uploaded_file_manager import DeletedFile, UploadedFile, UploadedFileRec

from svmviz.server import widgets


def test_a_file_that_is_reported_twice_is_received_once(monkeypatch):
    st, receive = Mock(session_state={}), Mock()
    monkeypatch.setattr(widgets, "st", st)
    monkeypatch.setattr(widgets, "get_script_run_ctx", Mock())
    widgets.file_drop("Data", 1, receive)
    uploader = st.file_uploader.call_args.kwargs
    file = UploadedFile(UploadedFileRec("id", "mine.csv", "text/csv", b"1,2"), Mock())
    for reported in (file, DeletedFile("id")):
        st.session_state[uploader["key"]] = reported
        uploader["on_change"]()
    receive.assert_called_once_with("mine.csv", b"1,2")
