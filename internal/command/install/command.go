package install

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/build/session"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/tensorflow/fit"
	"github.com/tfwheel/tfwheel/internal/tensorflow/verify"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/toolchains"
)

// rounds is how often a step runs whose downloads time out. Each download has its own retries too.
const rounds = 3

// Installation is what an install chose, and what its checks found.
type Installation struct {
	*Plan
	DryRun bool           `json:"dry_run"`
	Checks []verify.Check `json:"checks"`
}

// Run makes a working environment, or with DryRun only says what it would hold.
func Run(ctx context.Context, s *session.Session, r Request) (result Installation, err error) {
	result = Installation{DryRun: r.DryRun || r.Platform != "", Checks: []verify.Check{}}
	if r.Env, err = filepath.Abs(r.Env); err != nil {
		return result, err
	}
	if !result.DryRun {
		unlock, err := store.Lock(ctx, s.Store.Path("tmp", "env-"+store.Key(r.Env)), func() { s.Observer.Say("waiting for another install into " + r.Env) })
		if err != nil {
			return result, err
		}
		defer unlock()
		if said, err := Recover(r.Env); err != nil {
			return result, err
		} else if said != "" {
			s.Observer.Say(said)
		}
	}
	r.Python, r.PythonPath = cmp.Or(s.Recipe.Python.Version...), s.Recipe.Python.Path
	find := func(kind toolchains.Kind) []toolchains.Tool { return s.Finder.Find(ctx, kind) }
	if result.Plan, err = r.Plan(ctx, s.Machine, find); err != nil {
		return result, err
	}
	if s.RequireGPU && result.GPU == "" {
		return result, finding.Errorf(finding.GPUIgnored, "%s would use no GPU here, and --require-gpu is set", result.Package).WithFix("`tfwheel doctor` shows the GPUs and what they lack.")
	}
	if result.DryRun {
		return result, nil
	}
	job, err := newJob(ctx, s, result.Plan)
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(job.Verify.Dir)
	err = job.Run(ctx)
	result.Checks = append(result.Checks, job.Checks...)
	return result, err
}

// newJob gets the tools and the network that a plan takes.
func newJob(ctx context.Context, s *session.Session, p *Plan) (job *Job, err error) {
	if err := s.StartRelay(ctx); err != nil {
		return nil, err
	}
	job = &Job{Plan: p, Allow: s.Recipe.Allow, Say: s.Observer.Say, Online: func(step func() error) error { return online(ctx, s, step) }}
	job.Installer = toolchains.Installer{Dir: s.Finder.Dir, Channel: redact.URL(s.Recipe.Network.CondaChannel), Env: s.Relay.Env()}
	if clients := s.Find(ctx, toolchains.Conda); len(clients) > 0 {
		job.Installer.Conda = clients[0].Path
	}
	e := &p.Environment
	if e.Python.Path == "" && e.Manager != Conda {
		if e.Python, err = s.InstallTool(ctx, toolchains.Request{Kind: toolchains.Python, Version: p.Python}, nil, nil); err != nil {
			return nil, err
		}
	}
	if e.Manager == UV {
		if job.UV, err = findOrInstallUV(ctx, s); err != nil {
			return nil, err
		}
	}
	if job.Fit, err = checkerHere(ctx, s); err != nil {
		return nil, err
	}
	// Any pip can say which index the user has set.
	askIndex := e.Python
	if found := s.Find(ctx, toolchains.Python); len(found) > 0 {
		askIndex = found[0]
	}
	job.Verify = verify.Options{
		Machine: s.Machine, Network: s.PipEnv(ctx, askIndex), Settings: s.Recipe.Verify, RequireGPU: s.RequireGPU,
		Line: func(string) {}, Done: s.Observer.Check,
	}
	job.Verify.Dir, err = s.Store.TempDir("install")
	return job, err
}

func findOrInstallUV(ctx context.Context, s *session.Session) (path string, err error) {
	if found := s.Find(ctx, UV); len(found) > 0 {
		return found[0].Path, nil
	}
	uv, err := s.InstallTool(ctx, toolchains.Request{Kind: UV}, nil, nil)
	return uv.Path, err
}

// checkerHere returns the test of how a wheel fits this machine, with what cannot load as an error.
func checkerHere(ctx context.Context, s *session.Session) (func(*wheel.Info) finding.List, error) {
	check, err := fit.Checker(ctx, wheel.Machine{})
	return func(info *wheel.Info) finding.List {
		if misfit := info.Fit(wheel.Machine{OS: s.Machine.OS, Arch: s.Machine.Arch, Glibc: s.Machine.Glibc}); misfit.Failed() {
			return misfit
		}
		return check(info)
	}, err
}

// online runs a step through the relay, and again while what fails is a download that may yet come.
func online(ctx context.Context, s *session.Session, step func() error) error {
	for round := 1; ; round++ {
		s.Relay.Expect(nil, nil)
		s.Relay.Take()
		err := step()
		_, failures := s.Relay.Take()
		failures = session.WorthTelling(failures)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if round == rounds || !slices.ContainsFunc(failures, timedOut) {
			return errors.Join(append(failures, err)...)
		}
		s.Observer.Say("a download timed out; trying again")
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(round) * time.Second):
		}
	}
}

func timedOut(failure error) bool {
	download, ok := errors.AsType[*fetch.Error](failure)
	return ok && slices.ContainsFunc(download.Tries, func(try error) bool { return strings.Contains(strings.ToLower(try.Error()), "timeout") })
}
