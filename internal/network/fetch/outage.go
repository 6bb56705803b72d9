package fetch

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// outage is a failure that may pass, unlike a file that is absent or a password that is wrong.
type outage struct {
	error
	// silent says that it took a wait to find out.
	silent bool
	// retryAfter is how long the server has asked to be left alone.
	retryAfter time.Duration
}

func (o *outage) Unwrap() error { return o.error }

// Outage marks a failure as one that may pass, so that a [Search] tries that place again.
func Outage(err error) error { return &outage{error: err} }

// IsOutage reports whether a failure may pass.
func IsOutage(err error) bool {
	if failure, ok := errors.AsType[*Error](err); ok {
		err = errors.Join(failure.Tries...)
	}
	_, ok := errors.AsType[*outage](err)
	return ok
}

func markOutage(err error) error {
	if err == nil || IsOutage(err) {
		return err
	}
	if status, ok := errors.AsType[*statusError](err); ok && status.retryAfter > 0 {
		return &outage{error: err, retryAfter: status.retryAfter}
	}
	if wire, ok := errors.AsType[net.Error](err); ok && wire.Timeout() {
		return &outage{error: err, silent: true}
	}
	if mayPass(err) {
		return Outage(err)
	}
	return err
}

func mayPass(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code >= http.StatusInternalServerError || status.code == http.StatusTooManyRequests
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return false
	}
	_, onTheWire := errors.AsType[*net.OpError](err)
	return onTheWire || errors.Is(err, errStartOver) || errors.Is(err, io.EOF) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.ErrShortWrite)
}

// retryAfter reads the header in both its forms: seconds, and a date by the server's clock.
func retryAfter(header http.Header) time.Duration {
	if count, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(count) * time.Second
	}
	then, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(0, then.Sub(now))
}
