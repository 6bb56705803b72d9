// Package deps is the command deps, which lists a tree's downloads and tries them.
package deps

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfwheel/tfwheel/internal/build/resolve"
	"github.com/tfwheel/tfwheel/internal/build/session"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/network/relay"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/workspace"
)

const parallelChecks = 16

// Dependency is a download, and after a check where this network has it.
type Dependency struct {
	workspace.Dependency
	Reachable *bool  `json:"reachable,omitempty"`
	From      string `json:"from,omitempty"`
}

// Dependencies is what a tree downloads.
type Dependencies struct {
	Dependencies []Dependency           `json:"dependencies"`
	Unresolved   []workspace.Unresolved `json:"unresolved"`
	Findings     finding.List           `json:"-"`
}

// List lists the tree's downloads. With check, it tries each through the mirrors, overrides applied.
func List(ctx context.Context, s *session.Session, check bool) (*Dependencies, error) {
	resolver, err := resolve.Gather(ctx, s, resolve.Jobs(s.Recipe)[0])
	if err != nil {
		return nil, err
	}
	list := &Dependencies{Dependencies: []Dependency{}, Unresolved: resolver.Workspace.Unresolved, Findings: resolver.Findings}
	for _, d := range resolver.Workspace.Dependencies {
		list.Dependencies = append(list.Dependencies, Dependency{Dependency: d})
	}
	if !check {
		return list, nil
	}
	tried := resolver.Overridden()
	if python, err := resolver.HermeticPython(); err != nil {
		list.Findings.Add(finding.Warnf(finding.DownloadFailed, "the hermetic Python's address cannot be learnt: %v", err).WithFix(localPythonFix))
	} else if python != nil {
		list.Dependencies = append(list.Dependencies, Dependency{Dependency: *python})
		tried = append(tried, *python)
	}
	failures := make([]error, len(tried))
	var checks errgroup.Group
	checks.SetLimit(parallelChecks)
	for i, d := range tried {
		checks.Go(func() error {
			from, err := reach(ctx, s, resolver, d)
			list.Dependencies[i].Reachable = new(err == nil)
			list.Dependencies[i].From = redact.URL(from)
			failures[i] = err
			return nil
		})
	}
	_ = checks.Wait()
	list.Findings.Add(outOfReach(tried, failures, resolver.Locked)...)
	return list, context.Cause(ctx)
}

const localPythonFix = "Set [python] local = true to have the build's own Python serve."

// outOfReach sums up the failures in one finding for each cause. A lock tells which of the downloads a build uses.
func outOfReach(tried []workspace.Dependency, failures []error, locked *lock.Lock) (findings finding.List) {
	var unreached, unused []string
	for i, failure := range failures {
		d := tried[i]
		switch {
		case failure == nil:
		case locked != nil && !locked.Has(relay.Address(d)):
			unused = append(unused, d.Name)
		case finding.From(failure).Has(finding.DownloadFailed):
			unreached = append(unreached, d.Name)
		default:
			findings.Add(finding.From(failure)...)
		}
	}
	if len(unused) > 0 {
		findings.Add(finding.Notef(finding.UnusedDownload, "the lock's build does not use these, which are out of reach: %s", strings.Join(unused, ", ")).WithFix("Nothing to do."))
	}
	if len(unreached) == 0 {
		return findings
	}
	fix := "Add a [[mirror]] for them, or set [network] proxy."
	if locked == nil {
		fix = "A wheel needs only some of what a tree declares, and a build names those that it lacks; with --locked, only those count here. " + fix
	}
	if slices.Contains(unreached, "python") {
		fix += " " + localPythonFix
	}
	findings.Add(finding.Errorf(finding.DownloadFailed, "%d of %d downloads are out of reach: %s", len(unreached), len(tried), strings.Join(unreached, ", ")).WithFix("%s", fix))
	return findings
}

func reach(ctx context.Context, s *session.Session, resolver *resolve.Resolver, d workspace.Dependency) (string, error) {
	if len(d.URLs) == 0 || strings.HasPrefix(d.URLs[0], resolve.OwnArchives) && s.Store.Has(d.SHA256) {
		return "the override", nil
	}
	if d.Git {
		return s.Sources.Reach(ctx, d.Name, d.URLs[0])
	}
	from, err := s.Sources.Fetch.Reach(ctx, fetch.Request{Name: d.Name, URLs: d.URLs, SHA256: d.SHA256})
	if tag, isRelease := resolver.ReleaseOf(d.Name, d.URLs); err != nil && isRelease && s.Recipe.Network.TagsForReleases {
		if _, tagErr := s.Sources.Open(ctx, tag.Repository, tag.Tag); tagErr == nil {
			return "the tag " + tag.Tag + ", which is not the pinned file", nil
		}
	}
	return from, err
}
