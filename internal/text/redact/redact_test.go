package redact_test

import (
	"slices"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/redact"
)

func TestStringHidesCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"from https://me:hunter2@h/a failed":                       "from https://***@h/a failed",
		"https://me:hun@ter2@h/a":                                  "https://***@h/a",
		"https://me:hun/ter2@h/a":                                  "https://***@h/a",
		"https://ghp_token@h/a":                                    "https://***@h/a",
		"s3::http://h/b?aws_access_key_secret=hunter2&region=west": "s3::http://h/b?aws_access_key_secret=***&region=west",
		"https://h/a?X-Amz-Signature=abc":                          "https://h/a?X-Amz-Signature=***",
		"https://h/a?auth=abc":                                     "https://h/a?auth=***",
		`build "--repo_env=MY_PASSWORD=two \"more\" words" -c`:     `build "--repo_env=MY_PASSWORD=***" -c`,
		`MY_PASSWORD="two words" next`:                             `MY_PASSWORD="***" next`,
		"Proxy-Authorization: Basic bWU6eA==":                      "Proxy-Authorization: Basic ***",
		"Authorization: token abc":                                 "Authorization: token ***",
		"--remote_header=x-cache-api-key=abc --jobs=2":             "--remote_header=x-cache-api-key=*** --jobs=2",
	} {
		if got := redact.String(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStringKeepsTheRest(t *testing.T) {
	for _, text := range []string{
		"http://h:8080/mod@v1", "http://[::1]:80/a@b", "git@h:a/b.git", "@local_xla//xla:gpu", "https://h/a?ref=main by me@h",
	} {
		if got := redact.String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:hunter2@h/a": "https://h/a",
		"ssh://git@h/a":          "ssh://git@h/a",
		"https://me:100%@h/a":    "https://***@h/a",
		"/a folder/b":            "/a folder/b",
	} {
		if got := redact.URL(address); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLinesHideASecretSplitAcrossWrites(t *testing.T) {
	var got []string
	lines := &redact.Lines{Each: func(line string) { got = append(got, line) }}
	for _, piece := range []string{"https://me:hun", "ter2@h\r\n\nla", "st"} {
		_, _ = lines.Write([]byte(piece))
	}
	_ = lines.Close()
	if !slices.Equal(got, []string{"https://***@h", "", "last"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnArgumentsSecretReachesToItsEnd(t *testing.T) {
	if got := redact.Value("", "--repo_env=MY_PASSWORD=two words"); got != "--repo_env=MY_PASSWORD=***" {
		t.Errorf("got %q", got)
	}
}

func TestLoginsLeaveWhatMayShapeABuild(t *testing.T) {
	got := redact.Logins("https://me:hunter2@h/a --remote_header=Authorization=Bearer abc -DMAX_TOKEN=512")
	if want := "https://***@h/a --remote_header=Authorization=Bearer *** -DMAX_TOKEN=512"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
