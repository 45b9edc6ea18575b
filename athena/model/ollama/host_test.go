package ollama

import "testing"

func TestHostsAsPeopleWriteThem(t *testing.T) {
	for raw, want := range map[string]string{
		"gpu-1":                        "http://gpu-1:11434",
		"gpu-1:8000":                   "http://gpu-1:8000",
		"0.0.0.0":                      "http://127.0.0.1:11434",
		":11434":                       "http://127.0.0.1:11434",
		"[::1]":                        "http://[::1]:11434",
		"https://models.example/llm/":  "https://models.example/llm/",
		"http://me:secret@gpu-1:11434": "http://me:xxxxx@gpu-1:11434",
		"ftp://gpu-1":                  "",
		"gpu-1:port":                   "",
	} {
		if host, err := parseHost(raw); host.Redacted() != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %s, %v; want %q", raw, host, err, want)
		}
	}
}

func TestOllamasOwnCloudIsOffSite(t *testing.T) {
	for host, names := range map[string][]string{"gpu-1": {"big:cloud", "big:120b-cloud"}, "https://ollama.com": {"big"}} {
		client, err := New(Options{Host: host})
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if client.Model(name).checkSite("") == nil {
				t.Errorf("%s at %s passed as local", name, host)
			}
		}
	}
	if client, _ := New(Options{Host: "gpu-1"}); client.Model("our-cloud").checkSite("") != nil {
		t.Error("a name was taken for a cloud tag")
	}
}
