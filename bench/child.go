package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
)

// A child is this program again. These variables say what it is to do.
const (
	childRoleVariable  = "BELFRY_BENCH_ROLE"
	childOrderVariable = "BELFRY_BENCH_ORDER"
)

const (
	emitterRole  = "emitter"
	watchersRole = "watchers"
)

// childCommand prepares a child, which is killed when ctx ends.
func childCommand(ctx context.Context, role string, order any) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	child := exec.CommandContext(ctx, self)
	child.Env = append(os.Environ(), childRoleVariable+"="+role, childOrderVariable+"="+string(encoded))
	child.Stderr = os.Stderr
	return child, nil
}

func runChild(ctx context.Context) error {
	switch role := os.Getenv(childRoleVariable); role {
	case emitterRole:
		return obey(ctx, emitAsChild)
	case watchersRole:
		return obey(ctx, watchAsChild)
	default:
		return fmt.Errorf("%s names no role: %q", childRoleVariable, role)
	}
}

func obey[Order any](ctx context.Context, do func(context.Context, Order) error) error {
	var order Order
	if err := json.Unmarshal([]byte(os.Getenv(childOrderVariable)), &order); err != nil {
		return err
	}
	return do(ctx, order)
}
