function f(i,{html:c,icon:a,grid:l},r,m){let{host:e,saves:s}=i,d=(t,n)=>r.choices.some(o=>o.category===t&&o.channel===n&&o.locked),p=(t,n)=>{let{locked:o}=s.shown(t);return c`<button class="lock" aria-label=${e.t("lockOf",{name:t.name})} title=${e.t("lock")}
      aria-pressed=${!!o} aria-disabled=${!n} data-state=${s.stateOf(t)}
      @click=${()=>n&&s.save(t,{locked:!o,reset:!1})}>${a("lock")}</button>`};return[l(i,r,{heading:e.t("defaults"),hint:e.t("defaultsHint"),source:"tenant",locks:d,lockButton:p}),c`<section>
      <p class="muted">${e.t("defaultZoneHint")}</p>
      ${m.view({key:"timeZone",name:e.t("timeZone"),stored:r,send:t=>i.store(t)})}
    </section>`]}export{f as sections};
