package main

import (
	"os/exec"
	"strings"
	"testing"

	"mcpg/testdata/testkit"
)

func TestTheBuiltBinaryListsTheDemo(t *testing.T) {
	output, err := exec.Command(testkit.Mcpg(t), "inspector", "list", "demo", "tools").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "refund_order(id: string)  [destructive]") {
		t.Fatalf("list demo: %v\n%s", err, output)
	}
}
