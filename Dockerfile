FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/usr/local/bin/kiln ./cmd/kiln
RUN mkdir -p /out/var/lib/kiln /out/tmp /out/etc/ssl/certs \
	&& chown 65532:65532 /out/var/lib/kiln && chmod 1777 /out/tmp \
	&& cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs

# The binary has its own time zones. Outbound HTTP needs the authorities.
FROM scratch
COPY --from=build /out /
USER 65532:65532
# In this folder, `docker exec CONTAINER kiln …` finds the host and its token.
WORKDIR /var/lib/kiln
VOLUME /var/lib/kiln
ENV PATH=/usr/local/bin KILN_LISTEN=0.0.0.0:8080 KILN_ADMIN=0.0.0.0:8081 KILN_LOG_FORMAT=json
EXPOSE 8080 8081
ENTRYPOINT ["kiln"]
CMD ["serve"]
