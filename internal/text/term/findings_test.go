package term

import (
	"strings"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestFindingsLeadWithTheCauseAndListWhatIsAlike(t *testing.T) {
	t.Setenv("COLUMNS", "50")
	var out strings.Builder
	NewPrinter(&out).Findings(finding.List{
		finding.Notef(finding.CRLF, "a note").WithFix("Nothing to do."),
		finding.Errorf(finding.DownloadFailed, "one is absent").WithFix("Where there is a network, run `tfwheel fetch --to somewhere`."),
		finding.Errorf(finding.DownloadFailed, "two is absent").WithFix("Where there is a network, run `tfwheel fetch --to somewhere`."),
	})
	const want = `error [download-failed]: 2 of this kind
  - one is absent
  - two is absent
    fix: Where there is a network, run
    ` + "`tfwheel fetch --to somewhere`." + `
note [crlf]: a note
`
	if out.String() != want {
		t.Errorf("printed:\n%s", out.String())
	}
}

func TestAGuessSaysSoUnderItsLine(t *testing.T) {
	t.Setenv("COLUMNS", "80")
	guess := finding.Errorf(finding.DiskFull, "the disk is full").WithFix("Free some room.")
	guess.Line, guess.Excerpt, guess.Guess = 7, "short write", true
	var out strings.Builder
	NewPrinter(&out).Findings(finding.List{guess})
	const want = `error [disk-full]: the disk is full
    line 7: short write
    This is a guess: the same error can have other causes.
    fix: Free some room.
`
	if out.String() != want {
		t.Errorf("printed:\n%s", out.String())
	}
}

func TestLongSilenceIsBrokenUnlessAnotherProgramHasTheTerminal(t *testing.T) {
	var out strings.Builder
	start := time.Now()
	p := &Progress{out: &out, doing: "source", since: start, heard: start}
	for _, seconds := range []time.Duration{29, 31, 32, 125} {
		p.beat(start.Add(seconds * time.Second))
	}
	p.doing = ""
	p.beat(start.Add(time.Hour))
	if want := "source: still going after 31 s\nsource: still going after 2 min 5 s\n"; out.String() != want {
		t.Errorf("printed:\n%s", out.String())
	}
}
