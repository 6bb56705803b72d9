package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/text/redact"
)

const (
	longestPause = 10 * time.Second
	// longestRetryAfter is the hour over which GitHub and others count their limits.
	longestRetryAfter = time.Hour
)

// Search looks for one file or repository in several places. [Search.Once] asks each of them,
// and [Search.Persist] waits for those that had an outage. Between the two, the caller may use what it has at hand.
type Search struct {
	client *Client
	places []*candidate
	try    func(ctx context.Context, place string) error
}

type candidate struct {
	place    string
	failure  error
	failedAt time.Time
	// patienceEnds is the host's, as it was when this search began to wait.
	patienceEnds time.Time
}

// Search returns a search in which try gets the thing from one place.
func (c *Client) Search(places []string, try func(ctx context.Context, place string) error) *Search {
	s := &Search{client: c, try: try}
	for _, place := range places {
		s.places = append(s.places, &candidate{place: place})
	}
	return s
}

// Once tries the places in order, but those whose host has lately failed come last.
// It passes over a host that was silent, or has asked to be left alone.
func (s *Search) Once(ctx context.Context) (found bool) {
	var doubtful []*candidate
	for _, p := range s.places {
		if s.client.standingOf(p.place).failure != nil {
			doubtful = append(doubtful, p)
		} else if s.ask(ctx, p) {
			return true
		}
	}
	for _, p := range doubtful {
		if host := s.client.standingOf(p.place); host.isSilent() || host.askedToWait() > 0 {
			p.failure, p.failedAt = fmt.Errorf("not tried again yet: %w", host.failure), time.Now()
		} else if s.ask(ctx, p) {
			return true
		}
	}
	return false
}

// Persist tries the places that had an outage again and again, for as long as [Network.Patience] lasts.
func (s *Search) Persist(ctx context.Context) (found bool) {
	c := s.client
	if c.Patience <= 0 {
		return false
	}
	for _, p := range s.places {
		if IsOutage(p.failure) {
			p.patienceEnds = c.startWaiting(hostOf(p.place))
		}
	}
	// With nowhere else to go, it pays to wait for a caching proxy that answers only once it has the whole file.
	ctx = context.WithValue(ctx, longSilenceKey{}, true)
	for pause := c.Backoff; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		awaited := slices.DeleteFunc(slices.Clone(s.places), s.isGivenUp)
		if len(awaited) == 0 {
			break
		}
		soonest := longestRetryAfter
		for _, p := range awaited {
			cause, _, _ := strings.Cut(p.failure.Error(), "\n")
			c.announce(fmt.Sprintf("waiting for %s, and trying again for up to %s: %s", hostOf(p.place), seconds(c.Patience), cause))
			soonest = min(soonest, c.standingOf(p.place).askedToWait())
		}
		sleep(ctx, max(pause, soonest))
		for _, p := range awaited {
			if c.standingOf(p.place).askedToWait() == 0 && s.ask(ctx, p) {
				return true
			}
		}
	}
	return false
}

func (s *Search) isGivenUp(p *candidate) bool {
	return !IsOutage(p.failure) || p.failedAt.After(p.patienceEnds) || s.client.standingOf(p.place).askedToWait() > longestRetryAfter
}

func (s *Search) ask(ctx context.Context, p *candidate) (found bool) {
	if ctx.Err() != nil {
		return false
	}
	p.failure = s.try(ctx, p.place)
	p.failedAt = time.Now()
	if failure, ok := errors.AsType[*outage](p.failure); ok {
		s.client.noteFailure(hostOf(p.place), failure)
	} else {
		s.client.noteAnswer(hostOf(p.place))
	}
	return p.failure == nil
}

// Failures returns the last failure of each place, in the places' order.
func (s *Search) Failures() (failures []error) {
	for _, p := range s.places {
		if p.failure != nil {
			failures = append(failures, fmt.Errorf("%s: %w", redact.URL(p.place), p.failure))
		}
	}
	return failures
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
