package bazel

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const listed = 10

var (
	summaryLine  = regexp.MustCompile(`^INFO: \d+ process(?:es)?(?:: (.*))?\.$`)
	criticalPath = regexp.MustCompile(`Elapsed time: .*, Critical Path: ([\d.]+)s`)
)

// Stats is what Bazel ran and what it took from a cache, and where its time went.
type Stats struct {
	// Actions counts the processes by Bazel's name for how they ended: "local", "remote", "disk cache hit" and so on.
	// It is nil where Bazel is too old to say.
	Actions map[string]int `json:"actions,omitempty"`
	// HitRate is the share of them that a disk or remote cache answered.
	HitRate             float64 `json:"hit_rate"`
	CriticalPathSeconds float64 `json:"critical_path_seconds"`
	// ByKind sums the actions by their first word, such as "Compiling".
	ByKind  []Time `json:"by_kind,omitempty"`
	Slowest []Time `json:"slowest,omitempty"`
}

// Time is how long something took.
type Time struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Read takes in one line of Bazel's output.
func (s *Stats) Read(line string) {
	if match := criticalPath.FindStringSubmatch(line); match != nil {
		s.CriticalPathSeconds, _ = strconv.ParseFloat(match[1], 64)
	}
	match := summaryLine.FindStringSubmatch(line)
	if match == nil {
		return
	}
	s.Actions = map[string]int{}
	for part := range strings.SplitSeq(match[1], ", ") {
		// These two are Bazel's bookkeeping, and what the slot had already.
		if count, kind, ok := strings.Cut(part, " "); ok && kind != "internal" && kind != "action cache hit" {
			s.Actions[kind], _ = strconv.Atoi(count)
		}
	}
	hits, all := s.count()
	s.HitRate = float64(hits) / float64(max(all, 1))
}

func (s *Stats) count() (hits, all int) {
	for kind, count := range s.Actions {
		all += count
		if strings.HasSuffix(kind, "cache hit") {
			hits += count
		}
	}
	return hits, all
}

// Idle reports that Bazel found nothing to do.
func (s *Stats) Idle() bool { return s.Actions != nil && len(s.Actions) == 0 }

// Hits puts the hit rate in words, or returns "" if there were no actions to count.
func (s *Stats) Hits() string {
	if s == nil || len(s.Actions) == 0 {
		return ""
	}
	hits, all := s.count()
	return fmt.Sprintf("%d of %d actions from a cache (%.0f%%)", hits, all, math.Floor(100*s.HitRate))
}

// ReadProfile takes in the trace that --profile writes, an event at a time. One that is cut short counts as far as it goes.
func (s *Stats) ReadProfile(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return
	}
	decoder := json.NewDecoder(unpacked)
	for token := json.Token(nil); err == nil && token != json.Delim('['); {
		token, err = decoder.Token()
	}
	kinds, actions := map[string]float64{}, map[string]float64{}
	for {
		var event struct {
			Cat, Name    string
			Microseconds float64 `json:"dur"`
		}
		if decoder.Decode(&event) != nil {
			break
		}
		if event.Cat == "action processing" && !strings.HasPrefix(event.Name, "merged ") {
			kind, _, _ := strings.Cut(event.Name, " ")
			kinds[kind] += event.Microseconds
			actions[event.Name] += event.Microseconds
		}
	}
	s.ByKind, s.Slowest = longest(kinds), longest(actions)
}

func longest(microseconds map[string]float64) (times []Time) {
	names := slices.SortedFunc(maps.Keys(microseconds), func(a, b string) int {
		return cmp.Or(cmp.Compare(microseconds[b], microseconds[a]), cmp.Compare(a, b))
	})
	for _, name := range names[:min(listed, len(names))] {
		times = append(times, Time{name, math.Round(microseconds[name]/1e4) / 100})
	}
	return times
}
