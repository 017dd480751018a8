"""Attribution methods on equal terms: are the reasons true, stable and cheap?"""
