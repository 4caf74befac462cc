package ui

import (
	"net/http"
	"strconv"

	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/invoices"
)

func (s *Site) showInvoices(w http.ResponseWriter, r *http.Request) error {
	all, err := s.Invoices.Invoices(r.Context())
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "invoices.html", "Invoices", all)
}

func (s *Site) showInvoice(w http.ResponseWriter, r *http.Request) error {
	invoice, err := s.Invoices.Invoice(r.Context(), invoices.ParseID(r.PathValue("id")))
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "invoice.html", "Invoice "+invoice.Source().ID, invoice)
}

func (s *Site) submitInvoice(w http.ResponseWriter, r *http.Request) error {
	euros, _ := strconv.Atoi(r.PostFormValue("euros")) // Submit refuses the zero
	_, err := s.Invoices.Submit(r.Context(), r.PostFormValue("supplier"), euros)
	return seeOther(w, r, "/invoices", err)
}

func (s *Site) decideInvoice(w http.ResponseWriter, r *http.Request) error {
	switch id := invoices.ParseID(r.PathValue("id")); r.PathValue("action") {
	case "approve":
		return seeOther(w, r, "/invoices", s.Invoices.Approve(r.Context(), id))
	case "reject":
		return seeOther(w, r, "/invoices", s.Invoices.Reject(r.Context(), id))
	}
	return check.ErrNotFound
}
