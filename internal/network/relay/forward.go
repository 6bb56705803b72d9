package relay

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
)

// Forwarder stands on loopback for a remote cache or executor. It adds the site's credentials, proxy and
// authorities, which Bazel would else need on its command line, and would copy into its own logs.
type Forwarder struct {
	// Address is the one to give Bazel.
	Address string

	server  *http.Server
	failure atomic.Pointer[error]
}

// Forward starts a forwarder to an http, https, grpc or grpcs address.
func Forward(site *fetch.Client, address string, headers http.Header) (*Forwarder, error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	transport, err := site.Transport()
	if err != nil {
		return nil, err
	}
	scheme := target.Scheme[:len("http")]
	target.Scheme = strings.Replace(target.Scheme, "grpc", "http", 1)
	if scheme == "grpc" {
		transport.Protocols = &http.Protocols{}
		transport.Protocols.SetHTTP2(true)
		transport.Protocols.SetUnencryptedHTTP2(true)
		if target.Scheme == "http" {
			transport.Proxy = nil
		}
	}
	if login := site.Login(target); login != nil && headers.Get("Authorization") == "" {
		password, _ := login.Password()
		headers = headers.Clone()
		headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password)))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	f := &Forwarder{Address: scheme + "://" + listener.Addr().String()}
	quiet := log.New(io.Discard, "", 0)
	f.server = &http.Server{Protocols: &http.Protocols{}, ReadHeaderTimeout: time.Minute, ErrorLog: quiet, Handler: &httputil.ReverseProxy{
		Transport: remoteTransport{f, site, transport}, ErrorLog: quiet, ModifyResponse: f.checkAnswer, ErrorHandler: f.refuse,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			maps.Copy(r.Out.Header, headers)
		},
	}}
	f.server.Protocols.SetHTTP1(true)
	f.server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = f.server.Serve(ownUserListener{listener}) }()
	return f, nil
}

// remoteTransport spares Bazel a wait for each action while the server is silent.
type remoteTransport struct {
	forwarder *Forwarder
	site      *fetch.Client
	direct    http.RoundTripper
}

func (t remoteTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if silence := t.site.SilenceOf(request.URL.String()); silence != nil {
		t.forwarder.failure.CompareAndSwap(nil, &silence)
		return miss(request), nil
	}
	// An executor is silent for as long as an action takes.
	if strings.Contains(request.URL.Path, ".Execution/") {
		return t.direct.RoundTrip(request)
	}
	return t.site.Watched(t.direct).RoundTrip(request)
}

// miss says "not found" in HTTP or gRPC, which Bazel does not retry.
func miss(request *http.Request) *http.Response {
	response := &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: request}
	if strings.HasPrefix(request.Header.Get("Content-Type"), "application/grpc") {
		response.StatusCode = http.StatusOK
		response.Header = http.Header{"Content-Type": {"application/grpc"}, "Grpc-Status": {grpcNotFound}}
	}
	return response
}

const grpcNotFound = "5"

// grpcRefusals are gRPC's codes for a login that does not serve.
var grpcRefusals = map[string]string{"7": "PERMISSION_DENIED", "16": "UNAUTHENTICATED"}

func (f *Forwarder) checkAnswer(r *http.Response) error {
	refusal := grpcRefusals[r.Header.Get("Grpc-Status")]
	if isMiss := r.StatusCode == http.StatusNotFound && r.Request.Method != http.MethodPut; refusal != "" || r.StatusCode >= 300 && !isMiss {
		f.failure.CompareAndSwap(nil, new(fmt.Errorf("it answers a %s with %s", r.Request.Method, cmp.Or(refusal, r.Status))))
	}
	return nil
}

func (f *Forwarder) refuse(w http.ResponseWriter, _ *http.Request, err error) {
	if !errors.Is(err, context.Canceled) {
		f.failure.CompareAndSwap(nil, &err)
	}
	w.WriteHeader(http.StatusBadGateway)
}

// Close ends the forwarder, and returns the first thing that went wrong with the server.
func (f *Forwarder) Close() error {
	_ = f.server.Close()
	if failure := f.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
