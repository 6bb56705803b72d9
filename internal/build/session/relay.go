package session

import (
	"context"
	"errors"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/network/relay"
)

// StartRelay starts the relay, unless it runs already.
func (s *Session) StartRelay(ctx context.Context) (err error) {
	if s.Relay == nil {
		s.Relay, err = relay.Start(ctx, s.Sources)
	}
	return err
}

// ThroughRelay runs work, and returns what it fetched. If it fails, the downloads that failed come first in the error.
func (s *Session) ThroughRelay(work func() error) (lock.Traffic, error) {
	s.Relay.Take()
	err := work()
	traffic, failures := s.Relay.Take()
	if err == nil {
		return traffic, nil
	}
	told := WorthTelling(failures)
	// With no index at all, a package manager has nothing to choose from.
	if len(told) == 0 && len(traffic.Pages) == 0 && len(failures) > 0 {
		told = failures[len(failures)-1:]
	}
	return traffic, errors.Join(append(told, err)...)
}

// WorthTelling leaves out what programs ask for in passing: an index that is absent, in one of several forms.
func WorthTelling(failures []error) []error {
	var told []error
	for _, failure := range failures {
		if download, ok := errors.AsType[*fetch.Error](failure); !ok || download.Offline || !download.Absent() || !relay.IsIndex(download.URL) {
			told = append(told, failure)
		}
	}
	return told
}
