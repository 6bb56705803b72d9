package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// longSilenceKey marks a context in which a server may be silent for [Client.LongSilence].
type longSilenceKey struct{}

// Watch ends a transfer whose server goes silent, however long the whole transfer may take.
type Watch struct {
	noticeAfter, limit time.Duration
	notice, end        *time.Timer
	cancel             context.CancelCauseFunc
}

// Watch starts to time the silence of a place. At the limit, the context ends with an outage as its cause.
func (c *Client) Watch(ctx context.Context, place string) (context.Context, *Watch) {
	host := hostOf(place)
	w := &Watch{noticeAfter: c.Silence / 2, limit: c.Silence}
	if ctx.Value(longSilenceKey{}) != nil {
		w.limit = c.LongSilence
	}
	ctx, w.cancel = context.WithCancelCause(ctx)
	w.notice = time.AfterFunc(w.noticeAfter, func() {
		if ctx.Err() == nil {
			c.announce(fmt.Sprintf("waiting up to %s for %s, which sends nothing", seconds(w.limit), host))
		}
	})
	w.end = time.AfterFunc(w.limit, func() {
		if ctx.Err() == nil {
			silence := &outage{error: fmt.Errorf("%s sent nothing for %s", host, seconds(w.limit)), silent: true}
			c.noteFailure(host, silence)
			w.cancel(silence)
		}
	})
	return ctx, w
}

// Restart times the silence from now.
func (w *Watch) Restart() {
	w.notice.Reset(w.noticeAfter)
	w.end.Reset(w.limit)
}

// Pause stops the clock while the work is ours and not the server's.
func (w *Watch) Pause() {
	w.notice.Stop()
	w.end.Stop()
}

// Close ends the watch and its context.
func (w *Watch) Close() {
	w.Pause()
	w.cancel(nil)
}

// restartOnGrowth serves the libraries that show their progress only by the file that they write.
func (w *Watch) restartOnGrowth(ctx context.Context, path string) {
	last := sizeOf(path)
	for sleep(ctx, w.noticeAfter/4) {
		if size := sizeOf(path); size != last {
			last = size
			w.Restart()
		}
	}
}

// Watched gives each request of a transport a [Watch], and marks the failures that may pass as outages.
func (c *Client) Watched(transport http.RoundTripper) http.RoundTripper {
	return watchedTransport{c, transport}
}

type watchedTransport struct {
	client *Client
	next   http.RoundTripper
}

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, watch := t.client.Watch(request.Context(), request.URL.String())
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = watchedUpload{request.Body, watch}
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		defer watch.Close()
		return nil, failureIn(ctx, err)
	}
	watch.Pause()
	response.Body = watchedAnswer{response.Body, ctx, watch}
	return response, nil
}

// failureIn prefers the reason for which ctx ended to a library's "context canceled".
func failureIn(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return markOutage(err)
}

// watchedUpload counts it as a sign of life that the server takes more bytes.
type watchedUpload struct {
	io.ReadCloser
	watch *Watch
}

func (u watchedUpload) Read(p []byte) (int, error) {
	defer u.watch.Restart()
	return u.ReadCloser.Read(p)
}

type watchedAnswer struct {
	io.ReadCloser
	ctx   context.Context
	watch *Watch
}

func (a watchedAnswer) Read(p []byte) (int, error) {
	a.watch.Restart()
	defer a.watch.Pause()
	n, err := a.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = failureIn(a.ctx, err)
	}
	return n, err
}

func (a watchedAnswer) Close() error {
	defer a.watch.Close()
	return a.ReadCloser.Close()
}
