package fetch

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tfwheel/tfwheel/internal/text/redact"
)

// repeatAfter spaces the copies of one line, which many downloads may have to say at once.
const repeatAfter = 30 * time.Second

// hosts is what a run has learnt of servers, so that a dead one costs one wait and not one for each download.
type hosts struct {
	sync.Mutex
	down map[string]downHost
	said map[string]time.Time
}

// downHost is a host whose last try met an outage. The zero value is a host in good standing.
type downHost struct {
	failure  *outage
	failedAt time.Time
	// patienceEnds is set when we first wait for it.
	patienceEnds time.Time
}

func (h downHost) isSilent() bool { return h.failure != nil && h.failure.silent }

// askedToWait returns what is left of the host's Retry-After.
func (h downHost) askedToWait() time.Duration {
	if h.failure == nil {
		return 0
	}
	return max(0, time.Until(h.failedAt.Add(h.failure.retryAfter)))
}

func hostOf(place string) string {
	if _, address, isForced := strings.Cut(place, "::http"); isForced {
		place = "http" + address
	}
	if address, err := url.Parse(place); err == nil && address.Host != "" {
		return address.Host
	}
	// git's short form for SSH is HOST:PATH.
	host, _, _ := strings.Cut(redact.URL(place), ":")
	return host
}

// standing needs the lock. A failure is forgotten once the host has had its rest.
func (c *Client) standing(host string) downHost {
	h := c.hosts.down[host]
	if time.Since(h.failedAt) >= c.Rest && h.askedToWait() == 0 {
		return downHost{}
	}
	return h
}

func (c *Client) standingOf(place string) downHost {
	c.hosts.Lock()
	defer c.hosts.Unlock()
	return c.standing(hostOf(place))
}

// SilenceOf returns the failure of a place's host, if that has lately been silent up to the limit.
func (c *Client) SilenceOf(place string) error {
	if h := c.standingOf(place); h.isSilent() {
		return h.failure
	}
	return nil
}

func (c *Client) noteFailure(host string, failure *outage) {
	c.hosts.Lock()
	defer c.hosts.Unlock()
	c.hosts.down[host] = downHost{failure, time.Now(), c.standing(host).patienceEnds}
}

func (c *Client) noteAnswer(host string) {
	c.hosts.Lock()
	defer c.hosts.Unlock()
	delete(c.hosts.down, host)
}

// startWaiting returns when our patience with a host ends. All who wait for it share that time.
func (c *Client) startWaiting(host string) time.Time {
	c.hosts.Lock()
	defer c.hosts.Unlock()
	h := c.standing(host)
	if h.patienceEnds.IsZero() {
		h.patienceEnds = time.Now().Add(c.Patience)
		c.hosts.down[host] = h
	}
	return h.patienceEnds
}

func (c *Client) announce(line string) {
	c.hosts.Lock()
	isNews := time.Since(c.hosts.said[line]) >= repeatAfter
	if isNews {
		c.hosts.said[line] = time.Now()
	}
	c.hosts.Unlock()
	if isNews && c.Say != nil {
		c.Say(line)
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%g s", d.Seconds()) }
