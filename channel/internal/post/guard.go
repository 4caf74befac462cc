package post

import (
	"net/netip"
	"syscall"

	"code.dny.dev/ssrf"
)

var publicOnly = ssrf.New(ssrf.WithAnyPort())

// guard runs on the address that is about to be dialled, after the name has
// been resolved, so a DNS answer that changes cannot slip past it.
func guard(network, address string, conn syscall.RawConn) error {
	// A network with only IPv6 reaches an IPv4 host through NAT64, at an address
	// that ends in the host's own (RFC 6052). That one must be public.
	if target, err := netip.ParseAddrPort(address); err == nil && ssrf.IPv6NAT64Prefix.Contains(target.Addr()) {
		bytes := target.Addr().As16()
		return publicOnly.SafeAddr(netip.AddrFrom4([4]byte(bytes[12:])))
	}
	return publicOnly.Safe(network, address, conn)
}
