package relay

import (
	"net/http"
	"strings"
	"sync"
	"time"
)

// heartbeat is well inside the 15 seconds after which pip gives up on a silent server.
var heartbeat = 5 * time.Second

// keepWaiting sends pip a "100 Continue" now and then, until stop is called. We answer only with a whole file,
// and a tree's own pip runs with --isolated, so no variable can lengthen its timeout.
func keepWaiting(w http.ResponseWriter, request *http.Request) (stop func()) {
	if !strings.HasPrefix(request.UserAgent(), "pip/") {
		return func() {}
	}
	done := make(chan struct{})
	ticker := time.NewTicker(heartbeat)
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				w.WriteHeader(http.StatusContinue)
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		beating.Wait()
	}
}
