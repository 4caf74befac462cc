package email

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/internal/locale"
)

// Strings are the fixed texts of the default layouts, in one language.
type Strings struct {
	// Open labels the link of a single item: "View details".
	Open string
	// OpenInbox labels the link to [Config.InboxURL]: "See all".
	OpenInbox string
	// Unsubscribe labels the link in the footer: "Unsubscribe from these emails".
	Unsubscribe string
	// Summary is the subject and heading of a digest: "12 new notifications".
	Summary func(total int) string
	// More counts what is left out for one source: "and 3 more".
	More func(n int) string
	// Omitted counts all that a digest leaves out: "30 more did not fit in this email."
	Omitted func(n int) string
}

// builtIn is by language tag, with English under "". A model wrote the translations. A digest
// has at least two items; the other counts are worded so that they need no plural.
var builtIn = map[string]Strings{
	"": {
		"View details", "See all", "Unsubscribe from these emails",
		counted("# new notifications", ","), counted("and # more", ","), counted("# more did not fit in this email.", ","),
	},
	"ar": {
		"عرض التفاصيل", "عرض الكل", "إلغاء الاشتراك في هذه الرسائل",
		counted("إشعارات جديدة: #", ","), counted("إشعارات أخرى: #", ","), counted("إشعارات لم تتسع لها هذه الرسالة: #.", ","),
	},
	"de": {
		"Details ansehen", "Alle anzeigen", "Diese E-Mails abbestellen",
		counted("# neue Benachrichtigungen", "."), counted("und # weitere", "."), counted("Für # weitere war in dieser E-Mail kein Platz.", "."),
	},
	"es": {
		"Ver detalles", "Ver todo", "Dejar de recibir estos correos",
		counted("# notificaciones nuevas", ""), counted("y # más", ""), counted("No hubo espacio en este correo para # más.", ""),
	},
	"fr": {
		"Voir les détails", "Tout voir", "Se désabonner de ces e-mails",
		counted("# nouvelles notifications", "\u00a0"), counted("et # de plus", "\u00a0"), counted("Il en reste # hors de cet e-mail, faute de place.", "\u00a0"),
	},
	"ja": {
		"詳細を見る", "すべて見る", "このメールの配信を停止する",
		counted("新しい通知が#件あります", ","), counted("ほか#件", ","), counted("このメールに収まらなかった通知が#件あります。", ","),
	},
	"pt": {
		"Ver detalhes", "Ver tudo", "Deixar de receber estes e-mails",
		counted("# novas notificações", "."), counted("e mais #", "."), counted("Não houve espaço neste e-mail para mais #.", "."),
	},
	"zh": {
		"查看详情", "查看全部", "退订此类邮件",
		counted("# 条新通知", ","), counted("还有 # 条", ","), counted("另有 # 条未能在此邮件中显示。", ","),
	},
	"zh-Hant": {
		"查看詳情", "查看全部", "取消訂閱這類郵件",
		counted("# 則新通知", ","), counted("還有 # 則", ","), counted("另有 # 則未能在這封郵件中顯示。", ","),
	},
}

// counted puts a count in place of #, with separator between its thousands.
func counted(text, separator string) func(int) string {
	return func(n int) string {
		digits := strconv.Itoa(n)
		for i := len(digits) - 3; i > 0; i -= 3 {
			digits = digits[:i] + separator + digits[i:]
		}
		return strings.Replace(text, "#", digits, 1)
	}
}

// stringsFor returns the host's texts for a language, and Belfry's own for what those leave out.
func (a *Adapter) stringsFor(tag string) (s Strings) {
	if a.config.Strings != nil {
		s = a.config.Strings(tag)
	}
	own := locale.Pick(builtIn, locale.Of(tag, language.English))
	s.Open, s.OpenInbox, s.Unsubscribe = cmp.Or(s.Open, own.Open), cmp.Or(s.OpenInbox, own.OpenInbox), cmp.Or(s.Unsubscribe, own.Unsubscribe)
	if s.Summary == nil {
		s.Summary = own.Summary
	}
	if s.More == nil {
		s.More = own.More
	}
	if s.Omitted == nil {
		s.Omitted = own.Omitted
	}
	return s
}
