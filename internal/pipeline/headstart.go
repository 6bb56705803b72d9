package pipeline

import (
	"context"
	"os"
	"slices"

	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/pyenv"
	"github.com/tfwheel/tfwheel/internal/relay"
	"github.com/tfwheel/tfwheel/internal/verify"
	"github.com/tfwheel/tfwheel/internal/wheel"
)

// headStart is the checks' environment, made while Bazel runs. Its failure is not told: the checks then make
// their own, and meet the same trouble if it lasts.
type headStart struct {
	// requires is a guess at the coming wheel's requirements.
	requires []string
	cancel   func()
	// done is closed once the fields below it may be read.
	done      chan struct{}
	dir       string
	lines     []string
	installed []string
	traffic   lock.Traffic
	err       error
}

func (b *build) prepareChecks(ctx context.Context) *headStart {
	h := &headStart{done: make(chan struct{})}
	// Further packages are resolved together with the wheel, and may want other versions than it alone would.
	if len(b.in.Recipe.Verify.Packages) == 0 {
		// A slot with no earlier wheel gives no guess.
		h.requires, _ = wheel.Requires(b.packed())
	}
	o := verify.Options{
		Python: b.in.Kit.Python, Env: b.slot.Env(), Network: b.pipEnv(ctx, b.in.Kit.Python), Constraints: b.testPins(),
		Line: func(line string) { h.lines = append(h.lines, line) },
	}
	ctx, h.cancel = context.WithCancel(ctx)
	go func() {
		defer close(h.done)
		h.err = h.prepare(ctx, b.Session, o, b.in.Locked)
	}()
	return h
}

func (h *headStart) prepare(ctx context.Context, s *Session, o verify.Options, locked *lock.Lock) (err error) {
	if h.dir, err = s.store.TempDir("verify"); err != nil {
		return err
	}
	// The session's relay would count pip's downloads as Bazel's.
	own, err := relay.Start(ctx, s.sources)
	if err != nil {
		return err
	}
	defer own.Close()
	own.Expect(nil, locked)
	o.Dir, o.Network = h.dir, o.Network.With(own.Env())
	h.installed, err = verify.Prepare(ctx, o, h.requires)
	h.traffic, _ = own.Take()
	return err
}

// suits waits for the environment, and reports whether it holds nothing that this wheel does not ask for.
func (h *headStart) suits(built *wheel.Info) bool {
	if len(h.requires) > 0 && !slices.Equal(h.requires, built.Requires) {
		h.discard()
		return false
	}
	<-h.done
	// A requirement may bring a published namesake. At the same version pip would keep that, and the checks would test it.
	_, hasNamesake := pyenv.Pinned(h.installed, built.Name)
	return h.err == nil && !hasNamesake
}

// discard ends the work and removes its folder. A build that never came to Bazel has none.
func (h *headStart) discard() {
	if h != nil {
		h.cancel()
		<-h.done
		_ = os.RemoveAll(h.dir)
	}
}
