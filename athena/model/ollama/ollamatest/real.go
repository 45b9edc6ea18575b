package ollamatest

import (
	"os"
	"testing"
)

// RealModel is the name under which .ci/ollama imports SmolLM2-135M-Instruct.
const RealModel = "smollm2"

// RealHost returns the address of a real Ollama, or skips the test.
func RealHost(t testing.TB) string {
	host := os.Getenv("ATHENA_TEST_OLLAMA_HOST")
	if host == "" || testing.Short() {
		t.Skip("needs ATHENA_TEST_OLLAMA_HOST: see .ci/ollama")
	}
	return host
}
