# An image whose Java is Tenon, made from the tarball:
#
#   ./dev package && podman build --tag tenon .    # or: docker build --tag tenon --file Containerfile .
#
# tests/stress/delivery runs these steps without an engine, and knows only the instructions that are used here.
ARG BASE=debian:12-slim

FROM $BASE AS unpacked
COPY tenon-*-linux-x86_64.tar.gz /tarball/
RUN mkdir -p /opt/tenon \
    && tar --extract --file /tarball/* --directory /opt/tenon --strip-components=1 --no-same-owner \
    && rm /opt/tenon/lib/src.zip

FROM $BASE
COPY --from=unpacked /opt/tenon /opt/tenon
ENV JAVA_HOME=/opt/tenon
ENV PATH=/opt/tenon/bin:$PATH
ENV LANG=C.UTF-8
# This fails unless Tenon starts from its archive.
RUN java -Xshare:on -XX:-AutoCreateSharedArchive -version
CMD ["jshell"]
