package redact

import (
	"encoding/json"
	"testing"
)

func TestJSONHidesByNameAndByText(t *testing.T) {
	hidden, err := JSON(map[string]any{
		"answers": map[string]string{"GITHUB_TOKEN": "s1", "TOKENIZERS": "on"},
		"diff":    "+git://git@example.com/x",
		"flags":   []string{"--action_env=HF_TOKEN=s2", "--remote_header=x-auth-token=s3", "https://me:s4@example.com/"},
		"time":    int64(1<<53 + 1),
	}, "diff")
	got, _ := json.Marshal(hidden)
	const want = `{"answers":{"GITHUB_TOKEN":"***","TOKENIZERS":"on"},"diff":"+git://git@example.com/x",` +
		`"flags":["--action_env=HF_TOKEN=***","--remote_header=x-auth-token=***","https://***@example.com/"],"time":9007199254740993}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
