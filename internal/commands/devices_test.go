package commands_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// picky refuses every address, and quotes it.
type picky struct{ channel.AdapterFunc }

func (picky) CheckDevice(address string) error { return fmt.Errorf("%s is no token", address) }

func (picky) PublicKey() string { return "key" }

func TestDevices(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithPush(new(belfrytest.Recorder), catalog.Timing{}),
		func(c *belfry.Config) { c.Channels["picky"] = picky{} })

	t.Run("the same address keeps its id", func(t *testing.T) {
		h := shared.For(t)
		long := strings.Repeat("x", contract.MaxDeviceAddressBytes)
		id := h.Register("bob", long, "Phone")
		testhost.Equal(t, h.Register("bob", long+"\n", ""), id)
		testhost.Equal(t, h.DeviceNames("bob"), []string{"Phone"})
		testhost.Equal(t, h.Register("bob", long, "Old phone"), id)
		testhost.Equal(t, h.DeviceNames("bob"), []string{"Old phone"})
	})
	t.Run("an address belongs to whoever registered it last", func(t *testing.T) {
		h, elsewhere := shared.For(t), shared.For(t)
		elsewhere.Register("bob", "token", "Bob's")
		if h.Register("bob", "token", "Bob's") == h.Register("cy", "token", "") {
			t.Error("the device has kept its id")
		}
		testhost.Equal(t, [][]string{h.DeviceNames("bob"), h.DeviceNames("cy"), elsewhere.DeviceNames("bob")}, [][]string{nil, {""}, {"Bob's"}})
	})
	t.Run("a user has at most 50 devices, even when they register at once", func(t *testing.T) {
		h := shared.For(t)
		first := h.Register("bob", "first", "")
		var refused atomic.Int32
		var group sync.WaitGroup
		for _, address := range testhost.Numbered("token", contract.MaxDevices+9) {
			group.Go(func() {
				_, err := h.RegisterNotificationDevice(h.As("bob"), h.Pool, contract.RegisterDeviceInput{Channel: "push", Address: address})
				if commands.CodeOf(err) == contract.CodeLimitExceeded {
					refused.Add(1)
				}
			})
		}
		group.Wait()
		testhost.Equal(t, []int{len(h.DeviceNames("bob")), int(refused.Load())}, []int{contract.MaxDevices, 10})
		testhost.Equal(t, h.Register("bob", "first", ""), first)
	})
	t.Run("bad input is refused, and the error does not repeat the address", func(t *testing.T) {
		h := shared.For(t)
		refuses := func(in contract.RegisterDeviceInput, code contract.Code, field string) {
			t.Helper()
			testhost.Refuses(h, h.As("bob"), h.RegisterNotificationDevice, in, code, field)
		}
		refuses(contract.RegisterDeviceInput{Address: "a"}, contract.CodeMissingRequiredField, "channel")
		refuses(contract.RegisterDeviceInput{Channel: "push", Address: " "}, contract.CodeMissingRequiredField, "address")
		refuses(contract.RegisterDeviceInput{Channel: "email", Address: "a"}, contract.CodeInvalidField, "channel")
		refuses(contract.RegisterDeviceInput{Channel: "fax", Address: "a"}, contract.CodeInvalidField, "channel")
		refuses(contract.RegisterDeviceInput{Channel: "push", Address: "a\x00"}, contract.CodeInvalidField, "address")
		refuses(contract.RegisterDeviceInput{Channel: "push", Address: strings.Repeat("x", 2049)}, contract.CodeLimitExceeded, "address")
		_, err := h.RegisterNotificationDevice(h.As("bob"), h.Pool, contract.RegisterDeviceInput{Channel: "picky", Address: "s3cret"})
		if testhost.RequireRefusal(t, err, contract.CodeInvalidField, "address"); strings.Contains(err.Error(), "s3cret") {
			t.Error(err)
		}
	})
	t.Run("it lists the caller's own devices in this tenant", func(t *testing.T) {
		h := shared.For(t)
		h.Register("bob", "a", "Phone")
		h.Register("bob", "b", "Laptop")
		h.Register("cy", "c", "Tablet")
		shared.For(t).Register("bob", "d", "Elsewhere")
		testhost.Equal(t, h.DeviceNames("bob"), []string{"Phone", "Laptop"})
		list := testhost.Call(h, h.As("bob"), h.ListNotificationDevices, contract.ListDevicesInput{})
		testhost.Equal(t, list.Channels, []contract.DeviceChannel{{Channel: "picky", PublicKey: "key"}, {Channel: "push"}})
		testhost.Equal(t, testhost.Call(h, h.System(), h.ExportNotificationUser, contract.ExportUserInput{UserID: "bob"}).Devices, list.Items)
	})
	t.Run("an erasure takes the devices from before it", func(t *testing.T) {
		h := shared.For(t)
		h.Register("bob", "erased-token", "Phone")
		before := h.Register("bob", "kept-token", "Bob's laptop")
		testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{UserID: "bob"})
		testhost.Equal(t, h.DeviceNames("bob"), nil)
		if h.Register("bob", "kept-token", "") == before {
			t.Error("the device has kept its id")
		}
		h.Drain()
		testhost.Equal(t, h.DeviceNames("bob"), []string{""})
		if rows := strings.Join(h.Rows(), "\n"); strings.Contains(rows, "erased-token") || strings.Contains(rows, "Bob's laptop") {
			t.Error("a table still has what was erased")
		}
	})
	t.Run("only its owner can delete a device", func(t *testing.T) {
		h := shared.For(t)
		in := contract.DeleteDeviceInput{ID: h.Register("bob", "a", "Phone")}
		testhost.Call(h, h.As("cy"), h.DeleteNotificationDevice, in)
		testhost.Equal(t, h.DeviceNames("bob"), []string{"Phone"})
		testhost.Call(h, h.As("bob"), h.DeleteNotificationDevice, in)
		testhost.Equal(t, h.DeviceNames("bob"), nil)
		testhost.Refuses(h, h.As("bob"), h.DeleteNotificationDevice, contract.DeleteDeviceInput{}, contract.CodeMissingRequiredField, "id")
	})
}
