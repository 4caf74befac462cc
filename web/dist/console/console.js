var X=globalThis,et=X.ShadowRoot&&(X.ShadyCSS===void 0||X.ShadyCSS.nativeShadow)&&"adoptedStyleSheets"in Document.prototype&&"replace"in CSSStyleSheet.prototype,Dt=Symbol(),Ut=new WeakMap,tt=class{constructor(t,e,s){if(this._$cssResult$=!0,s!==Dt)throw Error("CSSResult is not constructable. Use `unsafeCSS` or `css` instead.");this.cssText=t,this.t=e}get styleSheet(){let t=this.o,e=this.t;if(et&&t===void 0){let s=e!==void 0&&e.length===1;s&&(t=Ut.get(e)),t===void 0&&((this.o=t=new CSSStyleSheet).replaceSync(this.cssText),s&&Ut.set(e,t))}return t}toString(){return this.cssText}},Ot=i=>new tt(typeof i=="string"?i:i+"",void 0,Dt);var Ht=(i,t)=>{if(et)i.adoptedStyleSheets=t.map(e=>e instanceof CSSStyleSheet?e:e.styleSheet);else for(let e of t){let s=document.createElement("style"),n=X.litNonce;n!==void 0&&s.setAttribute("nonce",n),s.textContent=e.cssText,i.appendChild(s)}},_t=et?i=>i:i=>i instanceof CSSStyleSheet?(t=>{let e="";for(let s of t.cssRules)e+=s.cssText;return Ot(e)})(i):i;var{is:we,defineProperty:Se,getOwnPropertyDescriptor:Ae,getOwnPropertyNames:Ee,getOwnPropertySymbols:xe,getPrototypeOf:Te}=Object,st=globalThis,Bt=st.trustedTypes,Ce=Bt?Bt.emptyScript:"",Pe=st.reactiveElementPolyfillSupport,B=(i,t)=>i,wt={toAttribute(i,t){switch(t){case Boolean:i=i?Ce:null;break;case Object:case Array:i=i==null?i:JSON.stringify(i)}return i},fromAttribute(i,t){let e=i;switch(t){case Boolean:e=i!==null;break;case Number:e=i===null?null:Number(i);break;case Object:case Array:try{e=JSON.parse(i)}catch{e=null}}return e}},qt=(i,t)=>!we(i,t),Vt={attribute:!0,type:String,converter:wt,reflect:!1,useDefault:!1,hasChanged:qt};Symbol.metadata??=Symbol("metadata"),st.litPropertyMetadata??=new WeakMap;var b=class extends HTMLElement{static addInitializer(t){this._$Ei(),(this.l??=[]).push(t)}static get observedAttributes(){return this.finalize(),this._$Eh&&[...this._$Eh.keys()]}static createProperty(t,e=Vt){if(e.state&&(e.attribute=!1),this._$Ei(),this.prototype.hasOwnProperty(t)&&((e=Object.create(e)).wrapped=!0),this.elementProperties.set(t,e),!e.noAccessor){let s=Symbol(),n=this.getPropertyDescriptor(t,s,e);n!==void 0&&Se(this.prototype,t,n)}}static getPropertyDescriptor(t,e,s){let{get:n,set:r}=Ae(this.prototype,t)??{get(){return this[e]},set(o){this[e]=o}};return{get:n,set(o){let c=n?.call(this);r?.call(this,o),this.requestUpdate(t,c,s)},configurable:!0,enumerable:!0}}static getPropertyOptions(t){return this.elementProperties.get(t)??Vt}static _$Ei(){if(this.hasOwnProperty(B("elementProperties")))return;let t=Te(this);t.finalize(),t.l!==void 0&&(this.l=[...t.l]),this.elementProperties=new Map(t.elementProperties)}static finalize(){if(this.hasOwnProperty(B("finalized")))return;if(this.finalized=!0,this._$Ei(),this.hasOwnProperty(B("properties"))){let e=this.properties,s=[...Ee(e),...xe(e)];for(let n of s)this.createProperty(n,e[n])}let t=this[Symbol.metadata];if(t!==null){let e=litPropertyMetadata.get(t);if(e!==void 0)for(let[s,n]of e)this.elementProperties.set(s,n)}this._$Eh=new Map;for(let[e,s]of this.elementProperties){let n=this._$Eu(e,s);n!==void 0&&this._$Eh.set(n,e)}this.elementStyles=this.finalizeStyles(this.styles)}static finalizeStyles(t){let e=[];if(Array.isArray(t)){let s=new Set(t.flat(1/0).reverse());for(let n of s)e.unshift(_t(n))}else t!==void 0&&e.push(_t(t));return e}static _$Eu(t,e){let s=e.attribute;return s===!1?void 0:typeof s=="string"?s:typeof t=="string"?t.toLowerCase():void 0}constructor(){super(),this._$Ep=void 0,this.isUpdatePending=!1,this.hasUpdated=!1,this._$Em=null,this._$Ev()}_$Ev(){this._$ES=new Promise(t=>this.enableUpdating=t),this._$AL=new Map,this._$E_(),this.requestUpdate(),this.constructor.l?.forEach(t=>t(this))}addController(t){(this._$EO??=new Set).add(t),this.renderRoot!==void 0&&this.isConnected&&t.hostConnected?.()}removeController(t){this._$EO?.delete(t)}_$E_(){let t=new Map,e=this.constructor.elementProperties;for(let s of e.keys())this.hasOwnProperty(s)&&(t.set(s,this[s]),delete this[s]);t.size>0&&(this._$Ep=t)}createRenderRoot(){let t=this.shadowRoot??this.attachShadow(this.constructor.shadowRootOptions);return Ht(t,this.constructor.elementStyles),t}connectedCallback(){this.renderRoot??=this.createRenderRoot(),this.enableUpdating(!0),this._$EO?.forEach(t=>t.hostConnected?.())}enableUpdating(t){}disconnectedCallback(){this._$EO?.forEach(t=>t.hostDisconnected?.())}attributeChangedCallback(t,e,s){this._$AK(t,s)}_$ET(t,e){let s=this.constructor.elementProperties.get(t),n=this.constructor._$Eu(t,s);if(n!==void 0&&s.reflect===!0){let r=(s.converter?.toAttribute!==void 0?s.converter:wt).toAttribute(e,s.type);this._$Em=t,r==null?this.removeAttribute(n):this.setAttribute(n,r),this._$Em=null}}_$AK(t,e){let s=this.constructor,n=s._$Eh.get(t);if(n!==void 0&&this._$Em!==n){let r=s.getPropertyOptions(n),o=typeof r.converter=="function"?{fromAttribute:r.converter}:r.converter?.fromAttribute!==void 0?r.converter:wt;this._$Em=n;let c=o.fromAttribute(e,r.type);this[n]=c??this._$Ej?.get(n)??c,this._$Em=null}}requestUpdate(t,e,s,n=!1,r){if(t!==void 0){let o=this.constructor;if(n===!1&&(r=this[t]),s??=o.getPropertyOptions(t),!((s.hasChanged??qt)(r,e)||s.useDefault&&s.reflect&&r===this._$Ej?.get(t)&&!this.hasAttribute(o._$Eu(t,s))))return;this.C(t,e,s)}this.isUpdatePending===!1&&(this._$ES=this._$EP())}C(t,e,{useDefault:s,reflect:n,wrapped:r},o){s&&!(this._$Ej??=new Map).has(t)&&(this._$Ej.set(t,o??e??this[t]),r!==!0||o!==void 0)||(this._$AL.has(t)||(this.hasUpdated||s||(e=void 0),this._$AL.set(t,e)),n===!0&&this._$Em!==t&&(this._$Eq??=new Set).add(t))}async _$EP(){this.isUpdatePending=!0;try{await this._$ES}catch(e){Promise.reject(e)}let t=this.scheduleUpdate();return t!=null&&await t,!this.isUpdatePending}scheduleUpdate(){return this.performUpdate()}performUpdate(){if(!this.isUpdatePending)return;if(!this.hasUpdated){if(this.renderRoot??=this.createRenderRoot(),this._$Ep){for(let[n,r]of this._$Ep)this[n]=r;this._$Ep=void 0}let s=this.constructor.elementProperties;if(s.size>0)for(let[n,r]of s){let{wrapped:o}=r,c=this[n];o!==!0||this._$AL.has(n)||c===void 0||this.C(n,void 0,r,c)}}let t=!1,e=this._$AL;try{t=this.shouldUpdate(e),t?(this.willUpdate(e),this._$EO?.forEach(s=>s.hostUpdate?.()),this.update(e)):this._$EM()}catch(s){throw t=!1,this._$EM(),s}t&&this._$AE(e)}willUpdate(t){}_$AE(t){this._$EO?.forEach(e=>e.hostUpdated?.()),this.hasUpdated||(this.hasUpdated=!0,this.firstUpdated(t)),this.updated(t)}_$EM(){this._$AL=new Map,this.isUpdatePending=!1}get updateComplete(){return this.getUpdateComplete()}getUpdateComplete(){return this._$ES}shouldUpdate(t){return!0}update(t){this._$Eq&&=this._$Eq.forEach(e=>this._$ET(e,this[e])),this._$EM()}updated(t){}firstUpdated(t){}};b.elementStyles=[],b.shadowRootOptions={mode:"open"},b[B("elementProperties")]=new Map,b[B("finalized")]=new Map,Pe?.({ReactiveElement:b}),(st.reactiveElementVersions??=[]).push("2.1.2");var At=globalThis,Ft=i=>i,nt=At.trustedTypes,jt=nt?nt.createPolicy("lit-html",{createHTML:i=>i}):void 0,Et="$lit$",_=`lit$${Math.random().toFixed(9).slice(2)}$`,xt="?"+_,Me=`<${xt}>`,T=document,q=()=>T.createComment(""),F=i=>i===null||typeof i!="object"&&typeof i!="function",Tt=Array.isArray,Gt=i=>Tt(i)||typeof i?.[Symbol.iterator]=="function",St=`[ 	
\f\r]`,V=/<(?:(!--|\/[^a-zA-Z])|(\/?[a-zA-Z][^>\s]*)|(\/?$))/g,Zt=/-->/g,zt=/>/g,E=RegExp(`>|${St}(?:([^\\s"'>=/]+)(${St}*=${St}*(?:[^ 	
\f\r"'\`<>=]|("|')|))|$)`,"g"),Wt=/'/g,Kt=/"/g,Yt=/^(?:script|style|textarea|title)$/i,Ct=i=>(t,...e)=>({_$litType$:i,strings:t,values:e}),a=Ct(1),Pt=Ct(2),ps=Ct(3),C=Symbol.for("lit-noChange"),d=Symbol.for("lit-nothing"),Jt=new WeakMap,x=T.createTreeWalker(T,129);function Qt(i,t){if(!Tt(i)||!i.hasOwnProperty("raw"))throw Error("invalid template strings array");return jt!==void 0?jt.createHTML(t):t}var Xt=(i,t)=>{let e=i.length-1,s=[],n,r=t===2?"<svg>":t===3?"<math>":"",o=V;for(let c=0;c<e;c++){let l=i[c],p,u,h=-1,m=0;for(;m<l.length&&(o.lastIndex=m,u=o.exec(l),u!==null);)m=o.lastIndex,o===V?u[1]==="!--"?o=Zt:u[1]!==void 0?o=zt:u[2]!==void 0?(Yt.test(u[2])&&(n=RegExp("</"+u[2],"g")),o=E):u[3]!==void 0&&(o=E):o===E?u[0]===">"?(o=n??V,h=-1):u[1]===void 0?h=-2:(h=o.lastIndex-u[2].length,p=u[1],o=u[3]===void 0?E:u[3]==='"'?Kt:Wt):o===Kt||o===Wt?o=E:o===Zt||o===zt?o=V:(o=E,n=void 0);let f=o===E&&i[c+1].startsWith("/>")?" ":"";r+=o===V?l+Me:h>=0?(s.push(p),l.slice(0,h)+Et+l.slice(h)+_+f):l+_+(h===-2?c:f)}return[Qt(i,r+(i[e]||"<?>")+(t===2?"</svg>":t===3?"</math>":"")),s]},j=class i{constructor({strings:t,_$litType$:e},s){let n;this.parts=[];let r=0,o=0,c=t.length-1,l=this.parts,[p,u]=Xt(t,e);if(this.el=i.createElement(p,s),x.currentNode=this.el.content,e===2||e===3){let h=this.el.content.firstChild;h.replaceWith(...h.childNodes)}for(;(n=x.nextNode())!==null&&l.length<c;){if(n.nodeType===1){if(n.hasAttributes())for(let h of n.getAttributeNames())if(h.endsWith(Et)){let m=u[o++],f=n.getAttribute(h).split(_),v=/([.?@])?(.*)/.exec(m);l.push({type:1,index:r,name:v[2],strings:f,ctor:v[1]==="."?rt:v[1]==="?"?ot:v[1]==="@"?at:M}),n.removeAttribute(h)}else h.startsWith(_)&&(l.push({type:6,index:r}),n.removeAttribute(h));if(Yt.test(n.tagName)){let h=n.textContent.split(_),m=h.length-1;if(m>0){n.textContent=nt?nt.emptyScript:"";for(let f=0;f<m;f++)n.append(h[f],q()),x.nextNode(),l.push({type:2,index:++r});n.append(h[m],q())}}}else if(n.nodeType===8)if(n.data===xt)l.push({type:2,index:r});else{let h=-1;for(;(h=n.data.indexOf(_,h+1))!==-1;)l.push({type:7,index:r}),h+=_.length-1}r++}}static createElement(t,e){let s=T.createElement("template");return s.innerHTML=t,s}};function P(i,t,e=i,s){if(t===C)return t;let n=s!==void 0?e._$Co?.[s]:e._$Cl,r=F(t)?void 0:t._$litDirective$;return n?.constructor!==r&&(n?._$AO?.(!1),r===void 0?n=void 0:(n=new r(i),n._$AT(i,e,s)),s!==void 0?(e._$Co??=[])[s]=n:e._$Cl=n),n!==void 0&&(t=P(i,n._$AS(i,t.values),n,s)),t}var it=class{constructor(t,e){this._$AV=[],this._$AN=void 0,this._$AD=t,this._$AM=e}get parentNode(){return this._$AM.parentNode}get _$AU(){return this._$AM._$AU}u(t){let{el:{content:e},parts:s}=this._$AD,n=(t?.creationScope??T).importNode(e,!0);x.currentNode=n;let r=x.nextNode(),o=0,c=0,l=s[0];for(;l!==void 0;){if(o===l.index){let p;l.type===2?p=new L(r,r.nextSibling,this,t):l.type===1?p=new l.ctor(r,l.name,l.strings,this,t):l.type===6&&(p=new lt(r,this,t)),this._$AV.push(p),l=s[++c]}o!==l?.index&&(r=x.nextNode(),o++)}return x.currentNode=T,n}p(t){let e=0;for(let s of this._$AV)s!==void 0&&(s.strings!==void 0?(s._$AI(t,s,e),e+=s.strings.length-2):s._$AI(t[e])),e++}},L=class i{get _$AU(){return this._$AM?._$AU??this._$Cv}constructor(t,e,s,n){this.type=2,this._$AH=d,this._$AN=void 0,this._$AA=t,this._$AB=e,this._$AM=s,this.options=n,this._$Cv=n?.isConnected??!0}get parentNode(){let t=this._$AA.parentNode,e=this._$AM;return e!==void 0&&t?.nodeType===11&&(t=e.parentNode),t}get startNode(){return this._$AA}get endNode(){return this._$AB}_$AI(t,e=this){t=P(this,t,e),F(t)?t===d||t==null||t===""?(this._$AH!==d&&this._$AR(),this._$AH=d):t!==this._$AH&&t!==C&&this._(t):t._$litType$!==void 0?this.$(t):t.nodeType!==void 0?this.T(t):Gt(t)?this.k(t):this._(t)}O(t){return this._$AA.parentNode.insertBefore(t,this._$AB)}T(t){this._$AH!==t&&(this._$AR(),this._$AH=this.O(t))}_(t){this._$AH!==d&&F(this._$AH)?this._$AA.nextSibling.data=t:this.T(T.createTextNode(t)),this._$AH=t}$(t){let{values:e,_$litType$:s}=t,n=typeof s=="number"?this._$AC(t):(s.el===void 0&&(s.el=j.createElement(Qt(s.h,s.h[0]),this.options)),s);if(this._$AH?._$AD===n)this._$AH.p(e);else{let r=new it(n,this),o=r.u(this.options);r.p(e),this.T(o),this._$AH=r}}_$AC(t){let e=Jt.get(t.strings);return e===void 0&&Jt.set(t.strings,e=new j(t)),e}k(t){Tt(this._$AH)||(this._$AH=[],this._$AR());let e=this._$AH,s,n=0;for(let r of t)n===e.length?e.push(s=new i(this.O(q()),this.O(q()),this,this.options)):s=e[n],s._$AI(r),n++;n<e.length&&(this._$AR(s&&s._$AB.nextSibling,n),e.length=n)}_$AR(t=this._$AA.nextSibling,e){for(this._$AP?.(!1,!0,e);t!==this._$AB;){let s=Ft(t).nextSibling;Ft(t).remove(),t=s}}setConnected(t){this._$AM===void 0&&(this._$Cv=t,this._$AP?.(t))}},M=class{get tagName(){return this.element.tagName}get _$AU(){return this._$AM._$AU}constructor(t,e,s,n,r){this.type=1,this._$AH=d,this._$AN=void 0,this.element=t,this.name=e,this._$AM=n,this.options=r,s.length>2||s[0]!==""||s[1]!==""?(this._$AH=Array(s.length-1).fill(new String),this.strings=s):this._$AH=d}_$AI(t,e=this,s,n){let r=this.strings,o=!1;if(r===void 0)t=P(this,t,e,0),o=!F(t)||t!==this._$AH&&t!==C,o&&(this._$AH=t);else{let c=t,l,p;for(t=r[0],l=0;l<r.length-1;l++)p=P(this,c[s+l],e,l),p===C&&(p=this._$AH[l]),o||=!F(p)||p!==this._$AH[l],p===d?t=d:t!==d&&(t+=(p??"")+r[l+1]),this._$AH[l]=p}o&&!n&&this.j(t)}j(t){t===d?this.element.removeAttribute(this.name):this.element.setAttribute(this.name,t??"")}},rt=class extends M{constructor(){super(...arguments),this.type=3}j(t){this.element[this.name]=t===d?void 0:t}},ot=class extends M{constructor(){super(...arguments),this.type=4}j(t){this.element.toggleAttribute(this.name,!!t&&t!==d)}},at=class extends M{constructor(t,e,s,n,r){super(t,e,s,n,r),this.type=5}_$AI(t,e=this){if((t=P(this,t,e,0)??d)===C)return;let s=this._$AH,n=t===d&&s!==d||t.capture!==s.capture||t.once!==s.once||t.passive!==s.passive,r=t!==d&&(s===d||n);n&&this.element.removeEventListener(this.name,this,s),r&&this.element.addEventListener(this.name,this,t),this._$AH=t}handleEvent(t){typeof this._$AH=="function"?this._$AH.call(this.options?.host??this.element,t):this._$AH.handleEvent(t)}},lt=class{constructor(t,e,s){this.element=t,this.type=6,this._$AN=void 0,this._$AM=e,this.options=s}get _$AU(){return this._$AM._$AU}_$AI(t){P(this,t)}},te={M:Et,P:_,A:xt,C:1,L:Xt,R:it,D:Gt,V:P,I:L,H:M,N:ot,U:at,B:rt,F:lt},ke=At.litHtmlPolyfillSupport;ke?.(j,L),(At.litHtmlVersions??=[]).push("3.3.3");var ee=(i,t,e)=>{let s=e?.renderBefore??t,n=s._$litPart$;if(n===void 0){let r=e?.renderBefore??null;s._$litPart$=n=new L(t.insertBefore(q(),r),r,void 0,e??{})}return n._$AI(i),n};var Mt=globalThis,A=class extends b{constructor(){super(...arguments),this.renderOptions={host:this},this._$Do=void 0}createRenderRoot(){let t=super.createRenderRoot();return this.renderOptions.renderBefore??=t.firstChild,t}update(t){let e=this.render();this.hasUpdated||(this.renderOptions.isConnected=this.isConnected),super.update(t),this._$Do=ee(e,this.renderRoot,this.renderOptions)}connectedCallback(){super.connectedCallback(),this._$Do?.setConnected(!0)}disconnectedCallback(){super.disconnectedCallback(),this._$Do?.setConnected(!1)}render(){return C}};A._$litElement$=!0,A.finalized=!0,Mt.litElementHydrateSupport?.({LitElement:A});var Re=Mt.litElementPolyfillSupport;Re?.({LitElement:A});(Mt.litElementVersions??=[]).push("4.2.2");var se=i=>(...t)=>({_$litDirective$:i,values:t}),ct=class{constructor(t){}get _$AU(){return this._$AM._$AU}_$AT(t,e,s){this._$Ct=t,this._$AM=e,this._$Ci=s}_$AS(t,e){return this.update(t,e)}update(t,e){return this.render(...e)}};var{I:Ts}=te;var Ie={},ne=(i,t=Ie)=>i._$AH=t;var ht=se(class extends ct{constructor(){super(...arguments),this.key=d}render(i,t){return this.key=i,t}update(i,[t,e]){return t!==this.key&&(ne(i),this.key=t),e}});var k=class extends Error{constructor(e,s){super(s.detail??`The server answered ${e}.`);this.status=e}},ie=i=>i instanceof k&&(i.status===401||i.status===403),Le=3e4,Ne=3e3,Ue=8e3,dt=class{constructor(t,e,s=()=>{}){this.base=t;this.token=e;this.slowChanged=s}#e=new Set;get slow(){return this.#e.size>0}async call(t,e){let s=JSON.stringify(e),n=!/^(get|list|count|preview)/.test(t)&&s.length<Ue,r=setTimeout(()=>{this.#e.add(r),this.slowChanged()},Ne);try{return await(await this.request(t,{method:"POST",body:s,keepalive:n})).json()}finally{clearTimeout(r),this.#e.delete(r)&&this.slowChanged()}}async me(){return(await this.request("me")).json()}async request(t,e={},s=!1){let n=this.token(),r=typeof n=="function"?await n({refresh:s}):n,o=await fetch(new URL(`v1/${t}`,this.base),{signal:AbortSignal.timeout(Le),credentials:n?"same-origin":"include",cache:"no-store",headers:{...e.body&&{"Content-Type":"application/json"},...r&&{Authorization:`Bearer ${r}`}},...e});if(o.redirected&&o.headers.get("Content-Type")?.startsWith("text/html"))throw new k(401,{});if(o.ok)return o;let c=new k(o.status,await o.json().catch(()=>({})));if(o.status===401&&typeof n=="function"&&!s)return this.request(t,e,!0);throw c}};var re="M4.5 17.5h15c-1.3-1.4-2-3-2-5V9.5a5.5 5.5 0 0 0-11 0v3c0 2-.7 3.6-2 5ZM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.75",oe="M3.5 4.5h17v4h-17ZM5 8.5V18a1.5 1.5 0 0 0 1.5 1.5h11A1.5 1.5 0 0 0 19 18V8.5",kt="M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17Z",De={bell:re,muted:`${re}M3.5 3.5l17 17`,check:"m5 12.5 4.5 4.5L19 7.5",checkAll:"m2 12.5 4.5 4.5L16 7.5M12.5 17 22 7.5",unread:"M12 7.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Z",archive:`${oe}M10 12.5h4`,unarchive:`${oe}M12 16.5V12m-2 2 2-2 2 2`,clock:`${kt}M12 7.5V12l3 2`,info:`${kt}M12 11.5V16M12 8v.2`,alert:`${kt}M12 8v4.5M12 16v.2`,more:"M5 11.5v1h1v-1ZM11.5 11.5v1h1v-1ZM18 11.5v1h1v-1Z",settings:"M4 7.5h8m5 0h3M4 16.5h3m5 0h8M14.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM9.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z",back:"m14.5 6-6 6 6 6",down:"m7 10 5 5 5-5",close:"m6 6 12 12M18 6 6 18",lock:"M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3"},g=i=>a`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${De[i]}/></svg>`;var w=class{constructor(t,e){this.host=t;this.read=e}#e=Promise.resolve();#t;#s;#n=0;refresh(){return this.#t??=this.load(t=>(this.#t=void 0,this.read(t))),this.#t}get wanting(){return!!this.error}retrySoon(){if(!this.wanting){clearTimeout(this.#s),[this.#s,this.#n]=[void 0,0];return}let t=async()=>{await this.refresh(),this.#s=void 0,this.host.requestUpdate()};this.#s??=setTimeout(t,Math.min(2e3*2**this.#n++,3e4))}load(t){return this.#e=this.#e.then(async()=>{try{this.value=await t(this.value),this.error=void 0}catch(e){this.error=e}this.host.requestUpdate()}),this.#e}},ae=25,le=1e3,ce=100,Oe=8,N=class extends w{constructor(e,s,n){super(e,async r=>{let o=r?.items??[],c=await Rt(void 0,s,Math.max(ae,o.length),Math.max(1,o.length));if(!n||!o.length)return c;let l=new Set(o.map(n)),p=c.items.findIndex(u=>l.has(n(u)));return Rt(c,s,o.length+Math.min(p<0?ce:p,ce),0)});this.page=s}get wanting(){return!!(this.error||this.value?.incomplete)}more(){return this.load(e=>{let s=e?.items.length??0;return Rt(e,this.page,s+ae,s+1)})}};async function Rt(i,t,e,s){let n=i??await t({limit:Math.min(e,le)});for(let r=0;n.nextCursor&&n.items.length<(r<Oe?e:s);r++){let{items:o,nextCursor:c,incomplete:l}=await t({limit:Math.min(e-n.items.length,le),cursor:n.nextCursor});if(n={...n,items:[...n.items,...o],nextCursor:c,incomplete:n.incomplete||l},l&&!o.length)break}return n}var He={Asmera:"Asmara",Calcutta:"Kolkata",Faeroe:"Faroe",Godthab:"Nuuk",Katmandu:"Kathmandu",Kiev:"Kyiv",Rangoon:"Yangon",Saigon:"Ho_Chi_Minh"},Be=i=>i.replace(/\w+$/,t=>He[t]??t),he=()=>[...new Set(["UTC",...Intl.supportedValuesOf("timeZone").map(Be)])].sort();var Ve=[["year",31536e3],["month",2592e3],["day",86400],["hour",3600],["minute",60]],It=new Map;function de(i,t,e){let s=JSON.stringify([t,e]);return It.has(s)||It.set(s,new i(t,e)),It.get(s)}function pe(i,t,e=Date.now()){let s=(e-Date.parse(i))/1e3,[n,r]=Ve.find(([,o])=>s>=o)??["second",1/0];return de(Intl.RelativeTimeFormat,t,{numeric:"auto",style:"narrow"}).format(-Math.floor(s/r),n)}function Z(i,t,e){return de(Intl.DateTimeFormat,t,{dateStyle:"medium",timeStyle:"short",timeZone:e}).format(new Date(i))}function ue(i){return i.replace(/[_-]+/g," ").replace(/^./,t=>t.toUpperCase())}function $(i,t={}){let e=new URLSearchParams(Object.entries(t).filter(s=>!!s[1]));return`#/${i}${e.size?`?${e}`:""}`}function z(i){return i.preventDefault(),Object.fromEntries([...new FormData(i.target)].map(([t,e])=>[t,String(e).trim()]))}var pt=(i,t={})=>e=>{let s=$(i,{...t,...z(e)});s===location.hash?window.dispatchEvent(new HashChangeEvent("hashchange")):location.hash=s},Lt=i=>i instanceof Error?i.message:String(i);function y(i,t,e=()=>i.refresh()){let s=a`<div class="callout bad" role="alert">
    ${g("alert")}<p>${i.value?"This may be out of date":"This could not be loaded"}: ${Lt(i.error)}</p>
    <button class="button" @click=${e}>Try again</button>
  </div>`,n=i.error?d:a`<p class="blank muted" role="status">Loading…</p>`;return a`${i.error?s:d}${i.value?t(i.value):n}`}var R=(i,t)=>a`<label class="labelled"><span>${i}</span>${t}</label>`,I=(i,t,e,s)=>R(i,a`<input class="field" id=${t} name=${t} value=${e[t]??""} list=${s??d}
      placeholder=${t==="userId"?"Their id":d} autocomplete="off">`),qe={DISPATCHED:"good",SENT:"good",PENDING:"waiting",FAILED:"bad"},W=i=>a`<span class="pill ${qe[i]??""}">${ue(i.toLowerCase())}</span>`,U=i=>a`<time datetime=${i} title=${i}>${Z(i)}</time>`,me=i=>a`<time datetime=${i} title=${Z(i)}>${pe(i,"en")}</time>`,K=(i,t)=>`${i.toLocaleString()} ${t}${i===1?"":"s"}`;function S(i){let[t,e]=[[86400,"d"],[3600,"h"],[60,"min"]].find(([s])=>i>=s)??[1,"s"];return`${(i/t).toLocaleString(void 0,{maximumFractionDigits:1})} ${e}`}var J=i=>a`<pre tabindex="0">${i}</pre>`;function ut(i){let{rawJSON:t}=JSON;return JSON.parse(i,(e,s,n)=>typeof s=="number"&&t&&n?.source&&n.source!==String(s)?t(n.source):s)}var G=i=>JSON.stringify(i,null,2);async function mt(i,t,e){let s=await i.request(t,{method:"POST",body:JSON.stringify(e)});return ut(await s.text())}var Fe={sourceReaders:"Hinted recipients and followers who may read the source",parentReaders:"Hinted recipients and followers who may read the source\u2019s first parent",hintedReaders:"Hinted recipients who may read the source, and no followers",hintedOnly:"Hinted recipients, whether or not they may read the source, and no followers"},ft=class{constructor(t,e,{type:s}){this.shell=t;this.catalog=e;let n=e.categories.flatMap(({events:r})=>r);this.#t=n.find(({key:r})=>r===s)??n[0],this.#e=e.categories.find(({events:r})=>r.some(o=>o===this.#t)),this.#s=e.language,this.main=new w(t,()=>{let r=this.#o?ut(this.#o):void 0;return mt(t.client,"previewNotification",{eventType:this.#t?.key??"",locale:this.#s,reason:this.#n,timeZone:this.#i,payload:r})}),this.#t&&this.main.refresh()}#e;#t;#s;#n="direct";#i="";#r="inbox";#o;render(){let[t,e]=[this.#t,this.#e];if(!t||!e)return a`<h1>Catalog</h1><div class="card blank">${g("bell")}<p>The catalog has no event types</p></div>`;let{categories:s}=this.catalog;return a`<h1>Catalog</h1>
      <div class="catalog">
        <nav class="card" aria-label="Event types">
          ${s.map(n=>je(n,s,t))}
        </nav>
        <div class="stack">${Ze(t,e,s)}${this.#a(t)}</div>
      </div>`}#a({locales:t,reasons:e=[],categoryByReason:s}){let n=(h,m,f,v)=>a`<div class="segments" role="group" aria-label=${h}>
        ${m.map(H=>a`<button aria-pressed=${H===f} @click=${()=>v(H)}>${H}</button>`)}
      </div>`,r=h=>{this.#r=h,this.shell.requestUpdate()},o=h=>{this.#s=h,this.main.refresh()},c=h=>{this.#n=h,this.main.refresh()},l=({target:h})=>{this.#i=h.value,this.main.refresh()},p=new Set(["direct","following",...e,...s.map(({reason:h})=>h)]),u=h=>{this.#o=z(h).payload,this.main.refresh()};return a`<section class="card stack">
      <h2>Preview</h2>
      <div class="heading">
        ${n("Channel",["inbox",...this.catalog.channels],this.#r,r)}
        ${n("Language",[...new Set([this.catalog.language,...t])],this.#s,o)}
      </div>
      <div class="heading">
        ${n("Reason",[...p],this.#n,c)}
        <select class="field" aria-label="Time zone" @change=${l}>
          <option value="">The default time zone</option>
          ${he().map(h=>a`<option>${h}</option>`)}
        </select>
      </div>
      ${y(this.main,h=>We(h,this.#r))}
      <form class="stack" @submit=${u}>
        ${R("Payload",a`<textarea class="field" name="payload" rows="12" spellcheck="false" .value=${this.#o||(G(this.main.value?.payload)??"")}></textarea>`)}
        <div class="cluster"><button class="button">Render</button><span class="muted">Nothing is sent or stored.</span></div>
      </form>
    </section>`}};function je(i,t,e){let s=({key:o},c)=>a`<li><a id="type-${o}${c?`-${c}`:""}" href=${$("catalog",{type:o})} aria-current=${!c&&o===e.key}>
      ${o} ${c?a`<span class="muted">if ${c}</span>`:d}
    </a></li>`,n=o=>o.categoryByReason.filter(c=>c.category===i.key).map(({reason:c})=>s(o,c)),r=[...i.events.map(o=>s(o)),...t.flatMap(({events:o})=>o.flatMap(n))];return a`<h2>${i.name}</h2>${r.length?a`<ul>${r}</ul>`:a`<p class="muted">No event types</p>`}`}function Ze({key:i,title:t,body:e,url:s,actions:n=[],audience:r,categoryByReason:o},c,l){let p=(h,m)=>m?a`<dt>${h}</dt><dd><code>${m}</code></dd>`:d,u=o.flatMap(({reason:h,category:m})=>l.filter(({key:f})=>f===m).map(f=>fe(`If ${h}`,f)));return a`<section class="card stack">
    <div class="heading"><h2 class="large">${i}</h2><a href=${$("events",{eventType:i})}>Recent events</a></div>
    <dl>
      <dt>Audience</dt><dd>${Fe[r]}</dd>
      ${fe("Category",c)}${u}
      ${p("Title",t)}${p("Body",e)}${p("URL",s)}
      ${n.map(h=>p(`Action ${h.key}`,`${h.label} \u2192 ${h.url}`))}
    </dl>
  </section>`}function fe(i,{name:t,description:e,required:s,channels:n}){return a`<dt>${i}</dt>
    <dd>
      <div class="cluster">${t}${s?" (required)":""} ${n.map(r=>a`<span class="pill">${ze(r)}</span>`)}</div>
      <p class="muted">${e}</p>
    </dd>`}function ze({channel:i,optIn:t,delaySeconds:e,windowSeconds:s,unlessRead:n}){let r=e&&`after ${S(e)}`,o=s&&`digest of ${S(s)}`;return[i,t&&"opt-in",r,o,n&&"unless read"].filter(Boolean).join(" \xB7 ")}function We({error:i,title:t,body:e,url:s,actions:n=[],channels:r},o){if(i)return a`<div class="callout bad">${g("alert")}<p>The templates fail on this payload: ${i}</p></div>`;let c=r.find(({channel:l})=>l===o);return c?Ke(c):a`<div class="stage"><div class="card sample">
    ${g("bell")}<div>
      <b dir="auto">${t}</b><p class="muted" dir="auto">${e}</p><code class="muted">${s}</code>
      <div class="cluster">${n.map(l=>a`<bdi class="pill" title=${l.url}>${l.label}</bdi>`)}</div>
    </div>
  </div></div>`}function Ke({contentType:i,body:t}){if(!i)return a`<p class="stage muted">${t}</p>`;if(i.startsWith("text/html"))return ht(t,Je(t));try{return J(G(ut(t)))}catch{return J(t)}}function Je(i){return a`<iframe title="The message as HTML" src="mail.html" sandbox="allow-same-origin" @load=${({target:e})=>{let s=e,n=s.contentDocument?.documentElement;n&&(n.innerHTML=i,n.addEventListener("click",r=>r.preventDefault()),new ResizeObserver(()=>s.setAttribute("height",String(n.offsetHeight))).observe(n))}}></iframe>`}var Ge={"":"Any",PENDING:"Pending",DISPATCHED:"Dispatched",FAILED:"Failed",CANCELLED:"Cancelled",undelivered:"A message failed"},$t=class{constructor(t,e,s){this.catalog=e;this.params=s;let{status:n,eventType:r,sourceType:o,sourceId:c,userId:l}=s,u={...n==="undelivered"?{failedDeliveries:!0}:{status:n},eventType:r,sourceType:o,sourceId:c,userId:l};this.main=new N(t,h=>t.client.call("listNotificationEvents",{...u,...h})),this.main.refresh()}render(){let{params:t}=this,e=([n,r])=>a`<option value=${n} ?selected=${n===t.status}>${r}</option>`,s=this.catalog.categories.flatMap(({events:n})=>n.map(({key:r})=>a`<option value=${r}></option>`));return a`<h1>Events</h1>
      <form class="card filters" role="search" @submit=${pt("events")}>
        ${I("Event type","eventType",t,"types")}<datalist id="types">${s}</datalist>
        ${I("Source type","sourceType",t)}
        ${I("Source id","sourceId",t)}
        ${I("User id","userId",t)}
        ${R("Status",a`<select class="field" id="status" name="status">${Object.entries(Ge).map(e)}</select>`)}
        <button id="search" class="button primary">Search</button>
      </form>
      ${y(this.main,n=>this.#e(n))}`}#e({items:t,nextCursor:e}){if(!t.length){let n=Object.keys(this.params).length>0;return a`<div class="card blank">${g("bell")}<p>${n?"No event matches":"No event has been logged yet"}</p></div>`}let s=n=>a`<tr>
      <td><a href=${$("events",{id:n.id,userId:this.params.userId})}>${n.eventType}</a> <span class="muted">#${n.id}</span></td>
      <td>${n.sourceType} ${n.sourceId}</td>
      <td>${W(n.status)} ${n.errorCode?a`<code class="muted">${n.errorCode}</code>`:d}</td>
      <td class="muted">${me(n.createdAt)}</td>
    </tr>`;return a`<div class="card flush">
      <table class="events"><thead><tr><th>Event</th><th>Source</th><th>Status</th><th>Logged</th></tr></thead><tbody>${t.map(s)}</tbody></table>
      ${e?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:d}
    </div>`}};var Ye={3600:"hour",21600:"6 hours",86400:"day",604800:"week"},$e=i=>i.reduce((t,e)=>t+e,0);function Qe(i){let t=10**Math.floor(Math.log10(Math.max(i/2,1)));return 2*t*Math.max(1,Math.ceil(i/2/t))}function gt(i,{buckets:t,bucketSeconds:e},s){let n=t.map(m=>$e(s.map(({of:f})=>f(m)))),[r,o]=[$e(n),Math.max(...n)],c=Qe(o),l=e*t.length,p=l>86400,u=m=>m&&new Date(m.start).toLocaleString(void 0,p?{month:"short",day:"numeric"}:{timeStyle:"short"}),h=(m,f)=>{let v=c,H=s.map(({of:Q,tone:bt})=>(v-=Q(m),Pt`<rect class=${bt} x=${f+.12} y=${v} width="0.76" height=${Q(m)}/>`)),_e=s.map(({name:Q,of:bt})=>`${Q}: ${bt(m).toLocaleString()}`);return Pt`<g><title>${[Z(m.start),..._e].join(`
`)}</title><rect class="slot" x=${f} width="1" height=${c}/>${H}</g>`};return a`<section class="card chart">
    <div class="heading">
      <h2>${i}</h2>
      <p class="cluster muted">${s.length>1?s.map(({name:m,tone:f})=>a`<span class="key ${f}">${m}</span>`):d}</p>
    </div>
    <p class="figure">${r.toLocaleString()} <span class="muted">in the last ${Ye[l]??S(l)}</span></p>
    <div class="plot" role="img" aria-label="${i} over time: ${r} in all, and at most ${o} in ${S(e)}">
      <div class="y">${[c,c/2,0].map(m=>a`<span>${m.toLocaleString(void 0,{notation:"compact"})}</span>`)}</div>
      <svg viewBox="0 0 ${t.length} ${c}" preserveAspectRatio="none">${t.map(h)}</svg>
      <div class="x"><span>${u(t[0])}</span><span>${u(t[t.length/2])}</span><span>Now</span></div>
      <div class="scale">Each bar is ${S(e)}</div>
    </div>
  </section>`}var D=class{constructor(t,e){this.shell=t;this.done=e}#e;#t;#s=()=>document.querySelector("dialog");button(t,e,s){return a`<button class="button" aria-label="${t}: ${e}" @click=${()=>{this.#e={input:s,what:e},this.shell.requestUpdate(),this.#s()?.showModal()}}>${t}</button>`}render(){return a`<dialog class="card" aria-labelledby="question">
        <form method="dialog" @submit=${({submitter:e})=>e?.id==="replay"&&this.#n()}>
          <h2 id="question">Replay ${this.#e?.what}?</h2>
          <p>What has failed is queued again, and goes out to its recipients. What was sent is left alone.</p>
          <div class="cluster"><button class="button">Cancel</button><button id="replay" class="button primary">Replay</button></div>
        </form>
      </dialog>
      <div role="status">${this.#t?a`<p class="callout ${this.#t.tone}">${this.#t.text}</p>`:d}</div>`}async#n(){if(this.#e){try{let{events:t,messages:e}=await this.shell.client.call("replayNotificationFailures",this.#e.input);this.#t={text:`Queued ${K(t,"event")} and ${K(e,"message")} again.`,tone:"good"}}catch(t){this.#t={text:`The replay failed: ${Lt(t)}`,tone:"bad"}}this.done()}}};var Xe={60:"Hour",360:"6 hours",1440:"Day",10080:"Week"},ts=1e5;function O(i,t){return i.reduce((s,n)=>s+n[t],0).toLocaleString()+(i.some(s=>s[t]>=ts)?"+":"")}function ge(i){return i.some(({due:t})=>t)?S(Math.max(...i.map(t=>t.oldestSeconds))):"\u2013"}var yt=class{#e;#t;constructor(t,{minutes:e="1440"}){this.#e=e,this.main=this.live=new w(t,()=>t.client.call("getNotificationStats",{minutes:Number(e)})),this.#t=new D(t,()=>this.main.refresh()),this.main.refresh()}render(){let t=([e,s])=>a`<a id="span-${e}" href=${$("overview",{minutes:e})} aria-current=${e===this.#e}>${s}</a>`;return a`<div class="heading"><h1>Overview</h1><nav class="segments" aria-label="Span">${Object.entries(Xe).map(t)}</nav></div>
      ${this.#t.render()}
      ${y(this.main,e=>[es(e),ss(e),this.#s(e)])}`}#s({events:t,channels:e}){let s=(n,r,o,c)=>a`<tr>
      <th scope="row">${n}</th>
      <td>${O([r],"due")}</td><td>${ge([r])}</td><td>${O([r],"waiting")}</td>
      <td>${r.failed?a`<a class="bad" href=${$("events",o)}>${O([r],"failed")}</a>`:0}</td>
      <td>${r.failed?c:d}</td>
    </tr>`;return a`<section class="card flush">
      <h2>Queues</h2>
      <table class="figures">
        <thead><tr><th>Queue</th><th>Due</th><th>Oldest</th><th>Waiting</th><th>Failed</th><th><span class="unseen">Replay</span></th></tr></thead>
        <tbody>
          ${s("Events",t,{status:"FAILED"},this.#t.button("Replay all","every failed event and message",{}))}
          ${e.map(({channel:n,...r})=>s(n,r,{status:"undelivered"},this.#t.button("Replay",`the failures on ${n}`,{channel:n})))}
        </tbody>
      </table>
    </section>`}};function es({events:i,channels:t}){let e=[i,...t],s=(n,r,o,c=!1)=>a`<section class="card"><h2>${n}</h2><p class="figure ${c?"bad":""}">${r}</p><p class="muted">${o}</p></section>`;return a`<div class="tiles">
    ${s("Backlog",O(e,"due"),"Due, and not yet taken")}
    ${s("Oldest",ge(e),"Longest wait in the backlog")}
    ${s("Waiting",O(e,"waiting"),"Scheduled, retrying or in hand")}
    ${s("Failed",O(e,"failed"),"Kept until replayed",e.some(({failed:n})=>n))}
  </div>`}function ss(i){return a`<div class="charts">
    ${gt("Events logged",i,[{name:"Events",tone:"accent",of:t=>t.events}])}
    ${gt("Messages sent",i,[{name:"Messages",tone:"good",of:t=>t.messagesSent}])}
    ${gt("Failures",i,[{name:"Events",tone:"bad",of:t=>t.eventsFailed},{name:"Messages",tone:"waiting",of:t=>t.messagesFailed}])}
  </div>`}var vt=class{constructor(t,e){this.params=e;let{id:s="",userId:n}=e;this.main=this.live=new N(t,async r=>{let o=await mt(t.client,"getNotificationEvent",{id:s,userId:n,...r});return{...o,items:o.recipients}}),this.#e=new D(t,()=>this.main.refresh()),this.main.refresh()}#e;render(){let t=this.main.value,{id:e}=this.params,s=t?[...t.destinations,...t.items.flatMap(r=>r.deliveries)]:[],n=t?.nextCursor||[t?.event,...s].some(r=>r?.status==="FAILED");return a`<div class="heading">
        <div>
          <p class="muted"><a href=${$("events")}>Events</a> / #${e}</p>
          <h1 dir="auto">${t?.title||t?.event.eventType||"Event"}</h1>
        </div>
        ${n?this.#e.button("Replay failures",`the failures of event ${e}`,{eventId:e}):d}
      </div>
      ${this.#e.render()}
      <div class="trace">
        <div class="stack">
          <section class="card flush"><h2>Recipients</h2>${this.#t()}${y(this.main,r=>this.#s(r))}</section>
          ${t?.destinations.length?is(t):d}
        </div>
        ${t?rs(t):d}
      </div>`}#t(){let{id:t,userId:e}=this.params;return a`<form class="question" @submit=${pt("events",{id:t})}>
      ${I("Why did this user not get it?","userId",this.params)}
      <button id="explain" class="button">Explain</button>
      ${e?a`<a href=${$("events",{id:t})}>Show everybody</a>`:d}
    </form>`}#s({event:t,items:e,nextCursor:s}){if(!e.length){let n=t.status==="DISPATCHED"?"Nobody was hinted, and nobody followed the source.":"The event has not been dispatched.";return a`<p class="entry muted">${n}</p>`}return a`<ul>${e.map(ns)}</ul>
      ${s?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:d}`}};function ns({userId:i,reason:t,category:e,inInbox:s,read:n,code:r,explanation:o,deliveries:c}){let l=s?a`<span class="pill good">${n?"Read":"Unread"}</span>`:a`<span class="pill">Not there</span>`;return a`<li class="entry">
    <div><a href=${$("events",{userId:i})}>${i}</a><p class="muted">${[t,e].filter(Boolean).join(" \xB7 ")}</p></div>
    <div class="outcomes">${ve("inbox",l,o,[r])}${c.map(ye)}</div>
  </li>`}function ye({channel:i,status:t,code:e,explanation:s,attempts:n,dueAt:r,sentAt:o,messageId:c,feedback:l}){let p=o?U(o):r&&a`Due ${U(r)}`,u=t==="SENT"&&!l,h=a`<p class=${u?"muted":""}>${s}</p>`,m=[!u&&e,n>0&&K(n,"attempt"),c&&`message ${c}`];return ve(i,l?a`<span class="pill bad">${l==="bounced"?"Bounced":"Spam"}</span>`:W(t),a`${p}${h}`,m)}function ve(i,t,e,s){return a`<span class="channel">${i}</span><span>${t}</span>
    <div>${e}<p class="muted">${s.filter(Boolean).join(" \xB7 ")}</p></div>`}function is({destinations:i}){let t=e=>a`<li class="entry"><b>${e.address}</b><div class="outcomes">${ye(e)}</div></li>`;return a`<section class="card flush"><h2>${i.some(({guest:e})=>e)?"Guests and destinations":"Destinations"}</h2><ul>${i.map(t)}</ul></section>`}function rs({event:i}){let{eventType:t,sourceType:e,sourceId:s,errorCode:n,errorMessage:r,attempts:o,notBefore:c}=i,l=(p,u)=>u?a`<dt>${p}</dt><dd>${u}</dd>`:d;return a`<section class="card stack facts">
    <h2>Event</h2>
    ${n?a`<div class="callout bad">${g("alert")}<p><code>${n}</code><br>${r}</p></div>`:d}
    <dl>
      ${l("Status",W(i.status))}
      ${l("Type",a`<a href=${$("events",{eventType:t})}>${t}</a>`)}
      ${l("Source",a`<a href=${$("events",{sourceType:e,sourceId:s})}>${e} ${s}</a>`)}
      ${l("Logged",U(i.createdAt))}
      ${l("Not before",c&&U(c))}
      ${l("Expires",i.expiresAt&&U(i.expiresAt))}
      ${l("Failed attempts",o)}
    </dl>
    <h3>Payload</h3>
    ${i.withheld?a`<p class="muted">Not shown: its type is sensitive, or is not in the catalog.</p>`:J(G(i.payload))}
  </section>`}var Y="belfry-console-token",os=1e4,be={overview:"Overview",events:"Events",catalog:"Catalog"},Nt=class extends A{constructor(){super(...arguments);this.client=new dt(new URL("..",import.meta.url),()=>sessionStorage.getItem(Y)??void 0);this.catalog=new w(this,()=>this.client.call("getNotificationCatalog",{}));this.#e=""}#e;#t;createRenderRoot(){return this}connectedCallback(){super.connectedCallback(),window.addEventListener("hashchange",async()=>{let e=document.activeElement?.id;this.#n(),await this.updateComplete,(document.getElementById(e??"")??this.querySelector("main"))?.focus({preventScroll:!0})}),setInterval(()=>!document.hidden&&this.#t?.live?.refresh(),os),this.#s()}async#s(){await this.catalog.refresh(),this.#n()}#n(){let[e="",s]=location.hash.replace(/^#\/?/,"").split(/\?(.*)/),n=Object.fromEntries(new URLSearchParams(s)),r=this.catalog.value;this.#e=e in be?e:"overview",!r||this.catalog.error?this.#t=void 0:e==="catalog"?this.#t=new ft(this,r,n):e!=="events"?this.#t=new yt(this,n):this.#t=n.id?new vt(this,n):new $t(this,r,n),this.requestUpdate()}#i(e){e?sessionStorage.setItem(Y,e.replace(/^Bearer\s+/i,"")):sessionStorage.removeItem(Y),this.#s()}render(){let e=[this.catalog.error,this.#t?.main.error].find(ie),s=([n,r])=>a`<a href="#/${n}" aria-current=${n===this.#e?"page":d}>${r}</a>`;return a`<header class="bar">
        <span class="brand"><img src="icon.svg" alt="" width="26" height="26">Belfry</span>
        <nav aria-label="Sections">${e?d:Object.entries(be).map(s)}</nav>
        ${sessionStorage.getItem(Y)?a`<button class="button" @click=${()=>this.#i()}>Forget token</button>`:d}
      </header>
      <main tabindex="-1">${e instanceof k?this.#r(e):ht(this.#t,this.#t?.render()??y(this.catalog,()=>d,()=>this.#s()))}</main>`}#r({status:e,message:s}){return a`<form class="card gate" @submit=${n=>this.#i(z(n).token)}>
      ${g("lock")}
      <h1>${e===401?"You are not signed in":"You are not an operator"}</h1>
      <p>The console needs the scope <code>operate</code>. Sign in to the application as an operator and reload, or paste a token.</p>
      <p class=${sessionStorage.getItem(Y)?"failure":"muted"} role="status">The server said: ${s}</p>
      ${R("Bearer token",a`<input class="field" name="token" type="password" autocomplete="off" pattern="[ -~]+" required>`)}
      <button class="button primary">Use token</button>
      <p class="muted">It is kept in this tab until you close it.</p>
    </form>`}};customElements.define("belfry-console",Nt);
/*! Bundled license information:

@lit/reactive-element/css-tag.js:
  (**
   * @license
   * Copyright 2019 Google LLC
   * SPDX-License-Identifier: BSD-3-Clause
   *)

@lit/reactive-element/reactive-element.js:
lit-html/lit-html.js:
lit-element/lit-element.js:
lit-html/directive.js:
  (**
   * @license
   * Copyright 2017 Google LLC
   * SPDX-License-Identifier: BSD-3-Clause
   *)

lit-html/is-server.js:
  (**
   * @license
   * Copyright 2022 Google LLC
   * SPDX-License-Identifier: BSD-3-Clause
   *)

lit-html/directive-helpers.js:
  (**
   * @license
   * Copyright 2020 Google LLC
   * SPDX-License-Identifier: BSD-3-Clause
   *)

lit-html/directives/keyed.js:
  (**
   * @license
   * Copyright 2021 Google LLC
   * SPDX-License-Identifier: BSD-3-Clause
   *)
*/
