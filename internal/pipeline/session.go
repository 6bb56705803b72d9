// Package pipeline runs a plan's steps: edit, configure, bazel, package, inspect and verify.
//
// A [Session] is one command's recipe, cache and network. It gathers what a plan is made from,
// installs the tools that are missing, and builds.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/bazel"
	"github.com/tfwheel/tfwheel/internal/cache"
	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/relay"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/source"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/verify"
	"github.com/tfwheel/tfwheel/toolchains"
)

// Observer hears of the work as it goes on.
type Observer interface {
	Say(text string)
	Step(report.Step)
	Check(verify.Check)
	Progress(bazel.Progress)
}

// Options are the choices that belong to one run and not to its recipe.
type Options struct {
	// Out is the folder for wheels, reports and locks.
	Out        string
	Offline    bool
	RequireGPU bool
	// IfChanged ends a build at once if Out has a passed wheel for the same inputs.
	IfChanged bool
	// TimeLimit, if set, ends the builds cleanly after so long.
	TimeLimit time.Duration
	// Locked holds the build to LockFile, or else to the lock that it finds.
	Locked   bool
	LockFile string
	// Program is tfwheel itself, which Bazel's compiles call as their launcher. Without it they share nothing.
	Program string
}

// Session is one command's work. [Session.Close] ends it.
type Session struct {
	Recipe *recipe.Recipe
	Options
	Machine host.Machine

	store    *store.Store
	observer Observer
	sources  source.Cache
	finder   *toolchains.Finder
	relay    *relay.Relay
	release  func()
	// snapshots has each ref as it was first resolved, so that a matrix is built from one commit.
	snapshots map[string]*source.Snapshot
	started   time.Time
	// pipIndex is nil until it is first needed.
	pipIndex *string
	// bundled is what a bundle brought in the place of a lock, a source and a conda client.
	bundled *bundled
}

// Open starts a session.
func Open(ctx context.Context, s *store.Store, r *recipe.Recipe, o Options, observer Observer) (*Session, error) {
	cache.Sweep(s)
	release, err := s.Use(ctx)
	if err != nil {
		return nil, err
	}
	site := r.Site()
	site.Offline = o.Offline
	session := &Session{
		Recipe: r, Options: o, Machine: host.Measure(ctx), store: s, observer: observer, release: release,
		snapshots: map[string]*source.Snapshot{}, started: time.Now(),
		sources: source.Cache{Store: s, Fetch: fetch.New(s, site), Say: observer.Say},
		finder:  &toolchains.Finder{Dir: s.Path("tools"), InstalledOnly: r.Toolchains.Managed},
	}
	session.sources.Fetch.Remake = session.sources.Remake
	if err := session.sources.Fetch.Export(); err != nil {
		release()
		return nil, err
	}
	return session, nil
}

// Close ends what the session has running.
func (s *Session) Close() {
	if s.relay != nil {
		s.relay.Close()
	}
	s.release()
}

func (s *Session) startRelay(ctx context.Context) (err error) {
	if s.relay == nil {
		s.relay, err = relay.Start(ctx, s.sources)
	}
	return err
}

// throughRelay runs work, and returns what it fetched. If it fails, the downloads that failed come first in the error.
func (s *Session) throughRelay(work func() error) (lock.Traffic, error) {
	s.relay.Take()
	err := work()
	traffic, failures := s.relay.Take()
	if err == nil {
		return traffic, nil
	}
	told := worthTelling(failures)
	// With no index at all, a package manager has nothing to choose from.
	if len(told) == 0 && len(traffic.Pages) == 0 && len(failures) > 0 {
		told = failures[len(failures)-1:]
	}
	return traffic, errors.Join(append(told, err)...)
}

// worthTelling leaves out what programs ask for in passing: an index that is absent, in one of several forms.
func worthTelling(failures []error) []error {
	var told []error
	for _, failure := range failures {
		if download, ok := errors.AsType[*fetch.Error](failure); !ok || download.Offline || !download.Absent() || !relay.IsIndex(download.URL) {
			told = append(told, failure)
		}
	}
	return told
}

// job is one wheel of a matrix.
type job struct {
	recipe *recipe.Recipe
	// python is empty for any that the tree supports.
	python string
}

func (j job) String() string {
	return strings.TrimSuffix("Python "+cmp.Or(j.python, "of any version")+", "+j.recipe.Accelerator, ", ")
}

// jobs keeps the Pythons of one accelerator together, since they share nearly all their objects.
func (s *Session) jobs() (jobs []job) {
	for _, r := range s.Recipe.Variants() {
		if len(r.Python.Version) == 0 {
			jobs = append(jobs, job{recipe: r})
		}
		for _, python := range r.Python.Version {
			jobs = append(jobs, job{r, python})
		}
	}
	return jobs
}

func (s *Session) out() string { return cmp.Or(s.Out, "dist") }
