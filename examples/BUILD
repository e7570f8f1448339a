exports_files(["Hello.java"])
