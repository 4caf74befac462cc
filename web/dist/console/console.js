var G=globalThis,tt=G.ShadowRoot&&(G.ShadyCSS===void 0||G.ShadyCSS.nativeShadow)&&"adoptedStyleSheets"in Document.prototype&&"replace"in CSSStyleSheet.prototype,Nt=Symbol(),Rt=new WeakMap,X=class{constructor(t,e,s){if(this._$cssResult$=!0,s!==Nt)throw Error("CSSResult is not constructable. Use `unsafeCSS` or `css` instead.");this.cssText=t,this.t=e}get styleSheet(){let t=this.o,e=this.t;if(tt&&t===void 0){let s=e!==void 0&&e.length===1;s&&(t=Rt.get(e)),t===void 0&&((this.o=t=new CSSStyleSheet).replaceSync(this.cssText),s&&Rt.set(e,t))}return t}toString(){return this.cssText}},Ut=i=>new X(typeof i=="string"?i:i+"",void 0,Nt);var Dt=(i,t)=>{if(tt)i.adoptedStyleSheets=t.map(e=>e instanceof CSSStyleSheet?e:e.styleSheet);else for(let e of t){let s=document.createElement("style"),n=G.litNonce;n!==void 0&&s.setAttribute("nonce",n),s.textContent=e.cssText,i.appendChild(s)}},_t=tt?i=>i:i=>i instanceof CSSStyleSheet?(t=>{let e="";for(let s of t.cssRules)e+=s.cssText;return Ut(e)})(i):i;var{is:fe,defineProperty:ge,getOwnPropertyDescriptor:ve,getOwnPropertyNames:ye,getOwnPropertySymbols:_e,getPrototypeOf:be}=Object,et=globalThis,Ot=et.trustedTypes,Se=Ot?Ot.emptyScript:"",Ae=et.reactiveElementPolyfillSupport,O=(i,t)=>i,bt={toAttribute(i,t){switch(t){case Boolean:i=i?Se:null;break;case Object:case Array:i=i==null?i:JSON.stringify(i)}return i},fromAttribute(i,t){let e=i;switch(t){case Boolean:e=i!==null;break;case Number:e=i===null?null:Number(i);break;case Object:case Array:try{e=JSON.parse(i)}catch{e=null}}return e}},Bt=(i,t)=>!fe(i,t),Ht={attribute:!0,type:String,converter:bt,reflect:!1,useDefault:!1,hasChanged:Bt};Symbol.metadata??=Symbol("metadata"),et.litPropertyMetadata??=new WeakMap;var y=class extends HTMLElement{static addInitializer(t){this._$Ei(),(this.l??=[]).push(t)}static get observedAttributes(){return this.finalize(),this._$Eh&&[...this._$Eh.keys()]}static createProperty(t,e=Ht){if(e.state&&(e.attribute=!1),this._$Ei(),this.prototype.hasOwnProperty(t)&&((e=Object.create(e)).wrapped=!0),this.elementProperties.set(t,e),!e.noAccessor){let s=Symbol(),n=this.getPropertyDescriptor(t,s,e);n!==void 0&&ge(this.prototype,t,n)}}static getPropertyDescriptor(t,e,s){let{get:n,set:r}=ve(this.prototype,t)??{get(){return this[e]},set(o){this[e]=o}};return{get:n,set(o){let h=n?.call(this);r?.call(this,o),this.requestUpdate(t,h,s)},configurable:!0,enumerable:!0}}static getPropertyOptions(t){return this.elementProperties.get(t)??Ht}static _$Ei(){if(this.hasOwnProperty(O("elementProperties")))return;let t=be(this);t.finalize(),t.l!==void 0&&(this.l=[...t.l]),this.elementProperties=new Map(t.elementProperties)}static finalize(){if(this.hasOwnProperty(O("finalized")))return;if(this.finalized=!0,this._$Ei(),this.hasOwnProperty(O("properties"))){let e=this.properties,s=[...ye(e),..._e(e)];for(let n of s)this.createProperty(n,e[n])}let t=this[Symbol.metadata];if(t!==null){let e=litPropertyMetadata.get(t);if(e!==void 0)for(let[s,n]of e)this.elementProperties.set(s,n)}this._$Eh=new Map;for(let[e,s]of this.elementProperties){let n=this._$Eu(e,s);n!==void 0&&this._$Eh.set(n,e)}this.elementStyles=this.finalizeStyles(this.styles)}static finalizeStyles(t){let e=[];if(Array.isArray(t)){let s=new Set(t.flat(1/0).reverse());for(let n of s)e.unshift(_t(n))}else t!==void 0&&e.push(_t(t));return e}static _$Eu(t,e){let s=e.attribute;return s===!1?void 0:typeof s=="string"?s:typeof t=="string"?t.toLowerCase():void 0}constructor(){super(),this._$Ep=void 0,this.isUpdatePending=!1,this.hasUpdated=!1,this._$Em=null,this._$Ev()}_$Ev(){this._$ES=new Promise(t=>this.enableUpdating=t),this._$AL=new Map,this._$E_(),this.requestUpdate(),this.constructor.l?.forEach(t=>t(this))}addController(t){(this._$EO??=new Set).add(t),this.renderRoot!==void 0&&this.isConnected&&t.hostConnected?.()}removeController(t){this._$EO?.delete(t)}_$E_(){let t=new Map,e=this.constructor.elementProperties;for(let s of e.keys())this.hasOwnProperty(s)&&(t.set(s,this[s]),delete this[s]);t.size>0&&(this._$Ep=t)}createRenderRoot(){let t=this.shadowRoot??this.attachShadow(this.constructor.shadowRootOptions);return Dt(t,this.constructor.elementStyles),t}connectedCallback(){this.renderRoot??=this.createRenderRoot(),this.enableUpdating(!0),this._$EO?.forEach(t=>t.hostConnected?.())}enableUpdating(t){}disconnectedCallback(){this._$EO?.forEach(t=>t.hostDisconnected?.())}attributeChangedCallback(t,e,s){this._$AK(t,s)}_$ET(t,e){let s=this.constructor.elementProperties.get(t),n=this.constructor._$Eu(t,s);if(n!==void 0&&s.reflect===!0){let r=(s.converter?.toAttribute!==void 0?s.converter:bt).toAttribute(e,s.type);this._$Em=t,r==null?this.removeAttribute(n):this.setAttribute(n,r),this._$Em=null}}_$AK(t,e){let s=this.constructor,n=s._$Eh.get(t);if(n!==void 0&&this._$Em!==n){let r=s.getPropertyOptions(n),o=typeof r.converter=="function"?{fromAttribute:r.converter}:r.converter?.fromAttribute!==void 0?r.converter:bt;this._$Em=n;let h=o.fromAttribute(e,r.type);this[n]=h??this._$Ej?.get(n)??h,this._$Em=null}}requestUpdate(t,e,s,n=!1,r){if(t!==void 0){let o=this.constructor;if(n===!1&&(r=this[t]),s??=o.getPropertyOptions(t),!((s.hasChanged??Bt)(r,e)||s.useDefault&&s.reflect&&r===this._$Ej?.get(t)&&!this.hasAttribute(o._$Eu(t,s))))return;this.C(t,e,s)}this.isUpdatePending===!1&&(this._$ES=this._$EP())}C(t,e,{useDefault:s,reflect:n,wrapped:r},o){s&&!(this._$Ej??=new Map).has(t)&&(this._$Ej.set(t,o??e??this[t]),r!==!0||o!==void 0)||(this._$AL.has(t)||(this.hasUpdated||s||(e=void 0),this._$AL.set(t,e)),n===!0&&this._$Em!==t&&(this._$Eq??=new Set).add(t))}async _$EP(){this.isUpdatePending=!0;try{await this._$ES}catch(e){Promise.reject(e)}let t=this.scheduleUpdate();return t!=null&&await t,!this.isUpdatePending}scheduleUpdate(){return this.performUpdate()}performUpdate(){if(!this.isUpdatePending)return;if(!this.hasUpdated){if(this.renderRoot??=this.createRenderRoot(),this._$Ep){for(let[n,r]of this._$Ep)this[n]=r;this._$Ep=void 0}let s=this.constructor.elementProperties;if(s.size>0)for(let[n,r]of s){let{wrapped:o}=r,h=this[n];o!==!0||this._$AL.has(n)||h===void 0||this.C(n,void 0,r,h)}}let t=!1,e=this._$AL;try{t=this.shouldUpdate(e),t?(this.willUpdate(e),this._$EO?.forEach(s=>s.hostUpdate?.()),this.update(e)):this._$EM()}catch(s){throw t=!1,this._$EM(),s}t&&this._$AE(e)}willUpdate(t){}_$AE(t){this._$EO?.forEach(e=>e.hostUpdated?.()),this.hasUpdated||(this.hasUpdated=!0,this.firstUpdated(t)),this.updated(t)}_$EM(){this._$AL=new Map,this.isUpdatePending=!1}get updateComplete(){return this.getUpdateComplete()}getUpdateComplete(){return this._$ES}shouldUpdate(t){return!0}update(t){this._$Eq&&=this._$Eq.forEach(e=>this._$ET(e,this[e])),this._$EM()}updated(t){}firstUpdated(t){}};y.elementStyles=[],y.shadowRootOptions={mode:"open"},y[O("elementProperties")]=new Map,y[O("finalized")]=new Map,Ae?.({ReactiveElement:y}),(et.reactiveElementVersions??=[]).push("2.1.2");var At=globalThis,Vt=i=>i,st=At.trustedTypes,qt=st?st.createPolicy("lit-html",{createHTML:i=>i}):void 0,wt="$lit$",_=`lit$${Math.random().toFixed(9).slice(2)}$`,Et="?"+_,we=`<${Et}>`,x=document,B=()=>x.createComment(""),V=i=>i===null||typeof i!="object"&&typeof i!="function",xt=Array.isArray,Jt=i=>xt(i)||typeof i?.[Symbol.iterator]=="function",St=`[ 	
\f\r]`,H=/<(?:(!--|\/[^a-zA-Z])|(\/?[a-zA-Z][^>\s]*)|(\/?$))/g,jt=/-->/g,Ft=/>/g,w=RegExp(`>|${St}(?:([^\\s"'>=/]+)(${St}*=${St}*(?:[^ 	
\f\r"'\`<>=]|("|')|))|$)`,"g"),zt=/'/g,Wt=/"/g,Kt=/^(?:script|style|textarea|title)$/i,Tt=i=>(t,...e)=>({_$litType$:i,strings:t,values:e}),a=Tt(1),Pt=Tt(2),Ge=Tt(3),T=Symbol.for("lit-noChange"),c=Symbol.for("lit-nothing"),Zt=new WeakMap,E=x.createTreeWalker(x,129);function Qt(i,t){if(!xt(i)||!i.hasOwnProperty("raw"))throw Error("invalid template strings array");return qt!==void 0?qt.createHTML(t):t}var Yt=(i,t)=>{let e=i.length-1,s=[],n,r=t===2?"<svg>":t===3?"<math>":"",o=H;for(let h=0;h<e;h++){let l=i[h],p,u,d=-1,m=0;for(;m<l.length&&(o.lastIndex=m,u=o.exec(l),u!==null);)m=o.lastIndex,o===H?u[1]==="!--"?o=jt:u[1]!==void 0?o=Ft:u[2]!==void 0?(Kt.test(u[2])&&(n=RegExp("</"+u[2],"g")),o=w):u[3]!==void 0&&(o=w):o===w?u[0]===">"?(o=n??H,d=-1):u[1]===void 0?d=-2:(d=o.lastIndex-u[2].length,p=u[1],o=u[3]===void 0?w:u[3]==='"'?Wt:zt):o===Wt||o===zt?o=w:o===jt||o===Ft?o=H:(o=w,n=void 0);let g=o===w&&i[h+1].startsWith("/>")?" ":"";r+=o===H?l+we:d>=0?(s.push(p),l.slice(0,d)+wt+l.slice(d)+_+g):l+_+(d===-2?h:g)}return[Qt(i,r+(i[e]||"<?>")+(t===2?"</svg>":t===3?"</math>":"")),s]},q=class i{constructor({strings:t,_$litType$:e},s){let n;this.parts=[];let r=0,o=0,h=t.length-1,l=this.parts,[p,u]=Yt(t,e);if(this.el=i.createElement(p,s),E.currentNode=this.el.content,e===2||e===3){let d=this.el.content.firstChild;d.replaceWith(...d.childNodes)}for(;(n=E.nextNode())!==null&&l.length<h;){if(n.nodeType===1){if(n.hasAttributes())for(let d of n.getAttributeNames())if(d.endsWith(wt)){let m=u[o++],g=n.getAttribute(d).split(_),L=/([.?@])?(.*)/.exec(m);l.push({type:1,index:r,name:L[2],strings:g,ctor:L[1]==="."?nt:L[1]==="?"?rt:L[1]==="@"?ot:C}),n.removeAttribute(d)}else d.startsWith(_)&&(l.push({type:6,index:r}),n.removeAttribute(d));if(Kt.test(n.tagName)){let d=n.textContent.split(_),m=d.length-1;if(m>0){n.textContent=st?st.emptyScript:"";for(let g=0;g<m;g++)n.append(d[g],B()),E.nextNode(),l.push({type:2,index:++r});n.append(d[m],B())}}}else if(n.nodeType===8)if(n.data===Et)l.push({type:2,index:r});else{let d=-1;for(;(d=n.data.indexOf(_,d+1))!==-1;)l.push({type:7,index:r}),d+=_.length-1}r++}}static createElement(t,e){let s=x.createElement("template");return s.innerHTML=t,s}};function P(i,t,e=i,s){if(t===T)return t;let n=s!==void 0?e._$Co?.[s]:e._$Cl,r=V(t)?void 0:t._$litDirective$;return n?.constructor!==r&&(n?._$AO?.(!1),r===void 0?n=void 0:(n=new r(i),n._$AT(i,e,s)),s!==void 0?(e._$Co??=[])[s]=n:e._$Cl=n),n!==void 0&&(t=P(i,n._$AS(i,t.values),n,s)),t}var it=class{constructor(t,e){this._$AV=[],this._$AN=void 0,this._$AD=t,this._$AM=e}get parentNode(){return this._$AM.parentNode}get _$AU(){return this._$AM._$AU}u(t){let{el:{content:e},parts:s}=this._$AD,n=(t?.creationScope??x).importNode(e,!0);E.currentNode=n;let r=E.nextNode(),o=0,h=0,l=s[0];for(;l!==void 0;){if(o===l.index){let p;l.type===2?p=new I(r,r.nextSibling,this,t):l.type===1?p=new l.ctor(r,l.name,l.strings,this,t):l.type===6&&(p=new at(r,this,t)),this._$AV.push(p),l=s[++h]}o!==l?.index&&(r=E.nextNode(),o++)}return E.currentNode=x,n}p(t){let e=0;for(let s of this._$AV)s!==void 0&&(s.strings!==void 0?(s._$AI(t,s,e),e+=s.strings.length-2):s._$AI(t[e])),e++}},I=class i{get _$AU(){return this._$AM?._$AU??this._$Cv}constructor(t,e,s,n){this.type=2,this._$AH=c,this._$AN=void 0,this._$AA=t,this._$AB=e,this._$AM=s,this.options=n,this._$Cv=n?.isConnected??!0}get parentNode(){let t=this._$AA.parentNode,e=this._$AM;return e!==void 0&&t?.nodeType===11&&(t=e.parentNode),t}get startNode(){return this._$AA}get endNode(){return this._$AB}_$AI(t,e=this){t=P(this,t,e),V(t)?t===c||t==null||t===""?(this._$AH!==c&&this._$AR(),this._$AH=c):t!==this._$AH&&t!==T&&this._(t):t._$litType$!==void 0?this.$(t):t.nodeType!==void 0?this.T(t):Jt(t)?this.k(t):this._(t)}O(t){return this._$AA.parentNode.insertBefore(t,this._$AB)}T(t){this._$AH!==t&&(this._$AR(),this._$AH=this.O(t))}_(t){this._$AH!==c&&V(this._$AH)?this._$AA.nextSibling.data=t:this.T(x.createTextNode(t)),this._$AH=t}$(t){let{values:e,_$litType$:s}=t,n=typeof s=="number"?this._$AC(t):(s.el===void 0&&(s.el=q.createElement(Qt(s.h,s.h[0]),this.options)),s);if(this._$AH?._$AD===n)this._$AH.p(e);else{let r=new it(n,this),o=r.u(this.options);r.p(e),this.T(o),this._$AH=r}}_$AC(t){let e=Zt.get(t.strings);return e===void 0&&Zt.set(t.strings,e=new q(t)),e}k(t){xt(this._$AH)||(this._$AH=[],this._$AR());let e=this._$AH,s,n=0;for(let r of t)n===e.length?e.push(s=new i(this.O(B()),this.O(B()),this,this.options)):s=e[n],s._$AI(r),n++;n<e.length&&(this._$AR(s&&s._$AB.nextSibling,n),e.length=n)}_$AR(t=this._$AA.nextSibling,e){for(this._$AP?.(!1,!0,e);t!==this._$AB;){let s=Vt(t).nextSibling;Vt(t).remove(),t=s}}setConnected(t){this._$AM===void 0&&(this._$Cv=t,this._$AP?.(t))}},C=class{get tagName(){return this.element.tagName}get _$AU(){return this._$AM._$AU}constructor(t,e,s,n,r){this.type=1,this._$AH=c,this._$AN=void 0,this.element=t,this.name=e,this._$AM=n,this.options=r,s.length>2||s[0]!==""||s[1]!==""?(this._$AH=Array(s.length-1).fill(new String),this.strings=s):this._$AH=c}_$AI(t,e=this,s,n){let r=this.strings,o=!1;if(r===void 0)t=P(this,t,e,0),o=!V(t)||t!==this._$AH&&t!==T,o&&(this._$AH=t);else{let h=t,l,p;for(t=r[0],l=0;l<r.length-1;l++)p=P(this,h[s+l],e,l),p===T&&(p=this._$AH[l]),o||=!V(p)||p!==this._$AH[l],p===c?t=c:t!==c&&(t+=(p??"")+r[l+1]),this._$AH[l]=p}o&&!n&&this.j(t)}j(t){t===c?this.element.removeAttribute(this.name):this.element.setAttribute(this.name,t??"")}},nt=class extends C{constructor(){super(...arguments),this.type=3}j(t){this.element[this.name]=t===c?void 0:t}},rt=class extends C{constructor(){super(...arguments),this.type=4}j(t){this.element.toggleAttribute(this.name,!!t&&t!==c)}},ot=class extends C{constructor(t,e,s,n,r){super(t,e,s,n,r),this.type=5}_$AI(t,e=this){if((t=P(this,t,e,0)??c)===T)return;let s=this._$AH,n=t===c&&s!==c||t.capture!==s.capture||t.once!==s.once||t.passive!==s.passive,r=t!==c&&(s===c||n);n&&this.element.removeEventListener(this.name,this,s),r&&this.element.addEventListener(this.name,this,t),this._$AH=t}handleEvent(t){typeof this._$AH=="function"?this._$AH.call(this.options?.host??this.element,t):this._$AH.handleEvent(t)}},at=class{constructor(t,e,s){this.element=t,this.type=6,this._$AN=void 0,this._$AM=e,this.options=s}get _$AU(){return this._$AM._$AU}_$AI(t){P(this,t)}},Gt={M:wt,P:_,A:Et,C:1,L:Yt,R:it,D:Jt,V:P,I,H:C,N:rt,U:ot,B:nt,F:at},Ee=At.litHtmlPolyfillSupport;Ee?.(q,I),(At.litHtmlVersions??=[]).push("3.3.3");var Xt=(i,t,e)=>{let s=e?.renderBefore??t,n=s._$litPart$;if(n===void 0){let r=e?.renderBefore??null;s._$litPart$=n=new I(t.insertBefore(B(),r),r,void 0,e??{})}return n._$AI(i),n};var Ct=globalThis,S=class extends y{constructor(){super(...arguments),this.renderOptions={host:this},this._$Do=void 0}createRenderRoot(){let t=super.createRenderRoot();return this.renderOptions.renderBefore??=t.firstChild,t}update(t){let e=this.render();this.hasUpdated||(this.renderOptions.isConnected=this.isConnected),super.update(t),this._$Do=Xt(e,this.renderRoot,this.renderOptions)}connectedCallback(){super.connectedCallback(),this._$Do?.setConnected(!0)}disconnectedCallback(){super.disconnectedCallback(),this._$Do?.setConnected(!1)}render(){return T}};S._$litElement$=!0,S.finalized=!0,Ct.litElementHydrateSupport?.({LitElement:S});var xe=Ct.litElementPolyfillSupport;xe?.({LitElement:S});(Ct.litElementVersions??=[]).push("4.2.2");var te=i=>(...t)=>({_$litDirective$:i,values:t}),lt=class{constructor(t){}get _$AU(){return this._$AM._$AU}_$AT(t,e,s){this._$Ct=t,this._$AM=e,this._$Ci=s}_$AS(t,e){return this.update(t,e)}update(t,e){return this.render(...e)}};var{I:us}=Gt;var Te={},ee=(i,t=Te)=>i._$AH=t;var ct=te(class extends lt{constructor(){super(...arguments),this.key=c}render(i,t){return this.key=i,t}update(i,[t,e]){return t!==this.key&&(ee(i),this.key=t),e}});var R=class extends Error{constructor(e,s){super(s.detail??`The server answered ${e}.`);this.status=e}},se=i=>i instanceof R&&(i.status===401||i.status===403),Pe=3e4,ht=class{constructor(t,e){this.base=t;this.token=e}async call(t,e){let s=t.startsWith("mark");return(await this.request(t,{method:"POST",body:JSON.stringify(e),keepalive:s})).json()}async me(){return(await this.request("me")).json()}async request(t,e={},s=!1){let n=this.token(),r=typeof n=="function"?await n({refresh:s}):n,o=await fetch(new URL(`v1/${t}`,this.base),{signal:AbortSignal.timeout(Pe),credentials:n?"same-origin":"include",cache:"no-store",headers:{...e.body&&{"Content-Type":"application/json"},...r&&{Authorization:`Bearer ${r}`}},...e});if(o.ok)return o;let h=new R(o.status,await o.json().catch(()=>({})));if(o.status===401&&typeof n=="function"&&!s)return this.request(t,e,!0);throw h}};var ie="M4.5 17.5h15c-1.3-1.4-2-3-2-5V9.5a5.5 5.5 0 0 0-11 0v3c0 2-.7 3.6-2 5ZM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.75",ne="M3.5 4.5h17v4h-17ZM5 8.5V18a1.5 1.5 0 0 0 1.5 1.5h11A1.5 1.5 0 0 0 19 18V8.5",Mt="M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17Z",Ce={bell:ie,muted:`${ie}M3.5 3.5l17 17`,check:"m5 12.5 4.5 4.5L19 7.5",checkAll:"m2 12.5 4.5 4.5L16 7.5M12.5 17 22 7.5",unread:"M12 7.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Z",archive:`${ne}M10 12.5h4`,unarchive:`${ne}M12 16.5V12m-2 2 2-2 2 2`,clock:`${Mt}M12 7.5V12l3 2`,info:`${Mt}M12 11.5V16M12 8v.2`,alert:`${Mt}M12 8v4.5M12 16v.2`,more:"M5 11.5v1h1v-1ZM11.5 11.5v1h1v-1ZM18 11.5v1h1v-1Z",settings:"M4 7.5h8m5 0h3M4 16.5h3m5 0h8M14.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM9.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z",back:"m14.5 6-6 6 6 6",down:"m7 10 5 5 5-5",close:"m6 6 12 12M18 6 6 18",lock:"M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3"},f=i=>a`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${Ce[i]}/></svg>`;var b=class{constructor(t,e){this.host=t;this.read=e}#e=Promise.resolve();#t;refresh(){return this.#t??=this.load(t=>(this.#t=void 0,this.read(t))),this.#t}load(t){return this.#e=this.#e.then(async()=>{try{this.value=await t(this.value),this.error=void 0}catch(e){this.error=e}this.host.requestUpdate()}),this.#e}},kt=25,oe=1e3,N=class extends b{constructor(e,s){super(e,async n=>{let r=Math.max(kt,n?.items.length??0),o=await s({limit:Math.min(r,oe)});for(;o.nextCursor&&o.items.length<r;)o=await re(o,s,r-o.items.length);return o});this.page=s}more(){return this.load(async e=>e?re(e,this.page,kt):this.page({limit:kt}))}};async function re(i,t,e){if(!i.nextCursor)return i;let s=await t({limit:Math.min(e,oe),cursor:i.nextCursor});return{...s,items:[...i.items,...s.items]}}var Me=[["year",31536e3],["month",2592e3],["day",86400],["hour",3600],["minute",60]];function ae(i,t,e=Date.now()){let s=(e-Date.parse(i))/1e3,[n,r]=Me.find(([,o])=>s>=o)??["second",1/0];return new Intl.RelativeTimeFormat(t,{numeric:"auto",style:"narrow"}).format(-Math.floor(s/r),n)}function j(i,t){return new Date(i).toLocaleString(t,{dateStyle:"medium",timeStyle:"short"})}function le(i){return i.replace(/[_-]+/g," ").replace(/^./,t=>t.toUpperCase())}function $(i,t={}){let e=new URLSearchParams(Object.entries(t).filter(s=>!!s[1]));return`#/${i}${e.size?`?${e}`:""}`}function F(i){return i.preventDefault(),Object.fromEntries([...new FormData(i.target)].map(([t,e])=>[t,String(e).trim()]))}var dt=(i,t={})=>e=>{let s=$(i,{...t,...F(e)});s===location.hash?window.dispatchEvent(new HashChangeEvent("hashchange")):location.hash=s},Lt=i=>i instanceof Error?i.message:String(i);function v(i,t,e=()=>i.refresh()){let s=a`<div class="callout bad" role="alert">
    ${f("alert")}<p>${i.value?"This may be out of date":"This could not be loaded"}: ${Lt(i.error)}</p>
    <button class="button" @click=${e}>Try again</button>
  </div>`,n=i.error?c:a`<p class="blank muted" role="status">Loading…</p>`;return a`${i.error?s:c}${i.value?t(i.value):n}`}var M=(i,t)=>a`<label class="labelled"><span>${i}</span>${t}</label>`,k=(i,t,e,s)=>M(i,a`<input class="field" id=${t} name=${t} value=${e[t]??""} list=${s??c}
      placeholder=${t==="userId"?"Their id":c} autocomplete="off">`),ke={DISPATCHED:"good",SENT:"good",PENDING:"waiting",FAILED:"bad"},z=i=>a`<span class="pill ${ke[i]??""}">${le(i.toLowerCase())}</span>`,W=i=>a`<time datetime=${i} title=${i}>${j(i)}</time>`,ce=i=>a`<time datetime=${i} title=${j(i)}>${ae(i,"en")}</time>`,Z=(i,t)=>`${i.toLocaleString()} ${t}${i===1?"":"s"}`;function A(i){let[t,e]=[[86400,"d"],[3600,"h"],[60,"min"]].find(([s])=>i>=s)??[1,"s"];return`${(i/t).toLocaleString(void 0,{maximumFractionDigits:1})} ${e}`}var J=i=>a`<pre tabindex="0">${i}</pre>`;function pt(i){let{rawJSON:t}=JSON;return JSON.parse(i,(e,s,n)=>typeof s=="number"&&t&&n?.source&&n.source!==String(s)?t(n.source):s)}var K=i=>JSON.stringify(i,null,2);async function ut(i,t,e){let s=await i.request(t,{method:"POST",body:JSON.stringify(e)});return pt(await s.text())}var mt=class{constructor(t,e,{type:s}){this.shell=t;this.catalog=e;let n=e.categories.flatMap(({events:r})=>r);this.#t=n.find(({key:r})=>r===s)??n[0],this.#e=e.categories.find(({events:r})=>r.some(o=>o===this.#t)),this.#s=e.language,this.main=new b(t,()=>{let r=this.#n?pt(this.#n):void 0;return ut(t.client,"previewNotification",{eventType:this.#t?.key??"",locale:this.#s,payload:r})}),this.#t&&this.main.refresh()}#e;#t;#s;#i="inbox";#n;render(){let[t,e]=[this.#t,this.#e];if(!t||!e)return a`<h1>Catalog</h1><div class="card blank">${f("bell")}<p>The catalog has no event types</p></div>`;let s=({key:n})=>a`<li><a id="type-${n}" href=${$("catalog",{type:n})} aria-current=${n===t.key}>${n}</a></li>`;return a`<h1>Catalog</h1>
      <div class="catalog">
        <nav class="card" aria-label="Event types">
          ${this.catalog.categories.map(({name:n,events:r})=>a`<h2>${n}</h2><ul>${r.map(s)}</ul>`)}
        </nav>
        <div class="stack">${Le(t,e)}${this.#r(t)}</div>
      </div>`}#r({locales:t}){let e=(o,h,l,p)=>a`<div class="segments" role="group" aria-label=${o}>
        ${h.map(u=>a`<button aria-pressed=${u===l} @click=${()=>p(u)}>${u}</button>`)}
      </div>`,s=o=>{this.#i=o,this.shell.requestUpdate()},n=o=>{this.#s=o,this.main.refresh()},r=o=>{this.#n=F(o).payload,this.main.refresh()};return a`<section class="card stack">
      <h2>Preview</h2>
      <div class="heading">
        ${e("Channel",["inbox",...this.catalog.channels],this.#i,s)}
        ${e("Language",[...new Set([this.catalog.language,...t])],this.#s,n)}
      </div>
      ${v(this.main,o=>Re(o,this.#i))}
      <form class="stack" @submit=${r}>
        ${M("Payload",a`<textarea class="field" name="payload" rows="12" spellcheck="false" .value=${this.#n||(K(this.main.value?.payload)??"")}></textarea>`)}
        <div class="cluster"><button class="button">Render</button><span class="muted">Nothing is sent or stored.</span></div>
      </form>
    </section>`}};function Le({key:i,title:t,body:e,url:s},{name:n,description:r,required:o,channels:h}){let l=(p,u)=>u?a`<dt>${p}</dt><dd><code>${u}</code></dd>`:c;return a`<section class="card stack">
    <div class="heading"><h2 class="large">${i}</h2><a href=${$("events",{eventType:i})}>Recent events</a></div>
    <dl>
      <dt>Category</dt><dd>${n}${o?" (required)":""} <p class="muted">${r}</p></dd>
      <dt>Channels</dt><dd class="cluster">${h.map(p=>a`<span class="pill">${Ie(p)}</span>`)}</dd>
      ${l("Title",t)}${l("Body",e)}${l("URL",s)}
    </dl>
  </section>`}function Ie({channel:i,optIn:t,delaySeconds:e,windowSeconds:s,unlessRead:n}){let r=e&&`after ${A(e)}`,o=s&&`digest of ${A(s)}`;return[i,t&&"opt-in",r,o,n&&"unless read"].filter(Boolean).join(" \xB7 ")}function Re({error:i,title:t,body:e,url:s,channels:n},r){if(i)return a`<div class="callout bad">${f("alert")}<p>The templates fail on this payload: ${i}</p></div>`;let o=n.find(({channel:h})=>h===r);return o?Ne(o):a`<div class="stage"><div class="card sample">
    ${f("bell")}<div><b dir="auto">${t}</b><p class="muted" dir="auto">${e}</p><code class="muted">${s}</code></div>
  </div></div>`}function Ne({contentType:i,body:t}){if(!i)return a`<p class="stage muted">${t}</p>`;if(i.startsWith("text/html"))return ct(t,Ue(t));try{return J(K(pt(t)))}catch{return J(t)}}function Ue(i){return a`<iframe title="The message as HTML" src="mail.html" sandbox="allow-same-origin" @load=${({target:e})=>{let s=e,n=s.contentDocument?.documentElement;n&&(n.innerHTML=i,n.addEventListener("click",r=>r.preventDefault()),new ResizeObserver(()=>s.setAttribute("height",String(n.offsetHeight))).observe(n))}}></iframe>`}var De={"":"Any",PENDING:"Pending",DISPATCHED:"Dispatched",FAILED:"Failed",CANCELLED:"Cancelled",undelivered:"A message failed"},$t=class{constructor(t,e,s){this.catalog=e;this.params=s;let{status:n,eventType:r,sourceType:o,sourceId:h,userId:l}=s,u={...n==="undelivered"?{failedDeliveries:!0}:{status:n},eventType:r,sourceType:o,sourceId:h,userId:l};this.main=new N(t,d=>t.client.call("listNotificationEvents",{...u,...d})),this.main.refresh()}render(){let{params:t}=this,e=([n,r])=>a`<option value=${n} ?selected=${n===t.status}>${r}</option>`,s=this.catalog.categories.flatMap(({events:n})=>n.map(({key:r})=>a`<option value=${r}></option>`));return a`<h1>Events</h1>
      <form class="card filters" role="search" @submit=${dt("events")}>
        ${k("Event type","eventType",t,"types")}<datalist id="types">${s}</datalist>
        ${k("Source type","sourceType",t)}
        ${k("Source id","sourceId",t)}
        ${k("User id","userId",t)}
        ${M("Status",a`<select class="field" id="status" name="status">${Object.entries(De).map(e)}</select>`)}
        <button id="search" class="button primary">Search</button>
      </form>
      ${v(this.main,n=>this.#e(n))}`}#e({items:t,nextCursor:e}){if(!t.length){let n=Object.keys(this.params).length>0;return a`<div class="card blank">${f("bell")}<p>${n?"No event matches":"No event has been logged yet"}</p></div>`}let s=n=>a`<tr>
      <td><a href=${$("events",{id:n.id,userId:this.params.userId})}>${n.eventType}</a> <span class="muted">#${n.id}</span></td>
      <td>${n.sourceType} ${n.sourceId}</td>
      <td>${z(n.status)} ${n.errorCode?a`<code class="muted">${n.errorCode}</code>`:c}</td>
      <td class="muted">${ce(n.createdAt)}</td>
    </tr>`;return a`<div class="card flush">
      <table class="events"><thead><tr><th>Event</th><th>Source</th><th>Status</th><th>Logged</th></tr></thead><tbody>${t.map(s)}</tbody></table>
      ${e?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:c}
    </div>`}};var he=i=>i.reduce((t,e)=>t+e,0);function Oe(i){let t=10**Math.floor(Math.log10(Math.max(i/2,1)));return 2*t*Math.max(1,Math.ceil(i/2/t))}function ft(i,{buckets:t,bucketSeconds:e},s){let n=t.map(d=>he(s.map(({of:m})=>m(d)))),[r,o]=[he(n),Math.max(...n)],h=Oe(o),l=e*t.length>86400,p=d=>d&&new Date(d.start).toLocaleString(void 0,l?{month:"short",day:"numeric"}:{timeStyle:"short"}),u=(d,m)=>{let g=h,L=s.map(({of:Y,tone:yt})=>(g-=Y(d),Pt`<rect class=${yt} x=${m+.12} y=${g} width="0.76" height=${Y(d)}/>`)),$e=s.map(({name:Y,of:yt})=>`${Y}: ${yt(d).toLocaleString()}`);return Pt`<g><title>${[j(d.start),...$e].join(`
`)}</title><rect class="slot" x=${m} width="1" height=${h}/>${L}</g>`};return a`<section class="card chart">
    <div class="heading">
      <div><h2>${i}</h2><p class="figure">${r.toLocaleString()}</p></div>
      <p class="cluster muted">
        ${s.length>1?s.map(({name:d,tone:m})=>a`<span class="key ${m}">${d}</span>`):c}
        <span>per ${A(e)}</span>
      </p>
    </div>
    <div class="plot" role="img" aria-label="${i} over time: ${r} in all, and at most ${o} in ${A(e)}">
      <div class="y">${[h,h/2,0].map(d=>a`<span>${d.toLocaleString(void 0,{notation:"compact"})}</span>`)}</div>
      <svg viewBox="0 0 ${t.length} ${h}" preserveAspectRatio="none">${t.map(u)}</svg>
      <div class="x"><span>${p(t[0])}</span><span>${p(t[t.length/2])}</span><span>Now</span></div>
    </div>
  </section>`}var U=class{constructor(t,e){this.shell=t;this.done=e}#e;#t;#s=()=>document.querySelector("dialog");button(t,e,s){return a`<button class="button" aria-label="${t}: ${e}" @click=${()=>{this.#e={input:s,what:e},this.shell.requestUpdate(),this.#s()?.showModal()}}>${t}</button>`}render(){return a`<dialog class="card" aria-labelledby="question">
        <form method="dialog" @submit=${({submitter:e})=>e?.id==="replay"&&this.#i()}>
          <h2 id="question">Replay ${this.#e?.what}?</h2>
          <p>What has failed is queued again, and goes out to its recipients. What was sent is left alone.</p>
          <div class="cluster"><button class="button">Cancel</button><button id="replay" class="button primary">Replay</button></div>
        </form>
      </dialog>
      <div role="status">${this.#t?a`<p class="callout ${this.#t.tone}">${this.#t.text}</p>`:c}</div>`}async#i(){if(this.#e){try{let{events:t,messages:e}=await this.shell.client.call("replayNotificationFailures",this.#e.input);this.#t={text:`Queued ${Z(t,"event")} and ${Z(e,"message")} again.`,tone:"good"}}catch(t){this.#t={text:`The replay failed: ${Lt(t)}`,tone:"bad"}}this.done()}}};var He={60:"Hour",360:"6 hours",1440:"Day",10080:"Week"},Be=1e5;function D(i,t){return i.reduce((s,n)=>s+n[t],0).toLocaleString()+(i.some(s=>s[t]>=Be)?"+":"")}function de(i){return i.some(({due:t})=>t)?A(Math.max(...i.map(t=>t.oldestSeconds))):"\u2013"}var gt=class{#e;#t;constructor(t,{minutes:e="1440"}){this.#e=e,this.main=this.live=new b(t,()=>t.client.call("getNotificationStats",{minutes:Number(e)})),this.#t=new U(t,()=>this.main.refresh()),this.main.refresh()}render(){let t=([e,s])=>a`<a id="span-${e}" href=${$("overview",{minutes:e})} aria-current=${e===this.#e}>${s}</a>`;return a`<div class="heading"><h1>Overview</h1><nav class="segments" aria-label="Span">${Object.entries(He).map(t)}</nav></div>
      ${this.#t.render()}
      ${v(this.main,e=>[Ve(e),qe(e),this.#s(e)])}`}#s({events:t,channels:e}){let s=(n,r,o,h)=>a`<tr>
      <th scope="row">${n}</th>
      <td>${D([r],"due")}</td><td>${de([r])}</td><td>${D([r],"waiting")}</td>
      <td>${r.failed?a`<a class="bad" href=${$("events",o)}>${D([r],"failed")}</a>`:0}</td>
      <td>${r.failed?h:c}</td>
    </tr>`;return a`<section class="card flush">
      <h2>Queues</h2>
      <table class="figures">
        <thead><tr><th>Queue</th><th>Due</th><th>Oldest</th><th>Waiting</th><th>Failed</th><th><span class="unseen">Replay</span></th></tr></thead>
        <tbody>
          ${s("Events",t,{status:"FAILED"},this.#t.button("Replay all","every failed event and message",{}))}
          ${e.map(({channel:n,...r})=>s(n,r,{status:"undelivered"},this.#t.button("Replay",`the failures on ${n}`,{channel:n})))}
        </tbody>
      </table>
    </section>`}};function Ve({events:i,channels:t}){let e=[i,...t],s=(n,r,o,h=!1)=>a`<section class="card"><h2>${n}</h2><p class="figure ${h?"bad":""}">${r}</p><p class="muted">${o}</p></section>`;return a`<div class="tiles">
    ${s("Backlog",D(e,"due"),"Due, and not yet taken")}
    ${s("Oldest",de(e),"Longest wait in the backlog")}
    ${s("Waiting",D(e,"waiting"),"Scheduled, retrying or in hand")}
    ${s("Failed",D(e,"failed"),"Kept until replayed",e.some(({failed:n})=>n))}
  </div>`}function qe(i){return a`<div class="charts">
    ${ft("Events logged",i,[{name:"Events",tone:"accent",of:t=>t.events}])}
    ${ft("Messages sent",i,[{name:"Messages",tone:"good",of:t=>t.messagesSent}])}
    ${ft("Failures",i,[{name:"Events",tone:"bad",of:t=>t.eventsFailed},{name:"Messages",tone:"waiting",of:t=>t.messagesFailed}])}
  </div>`}var vt=class{constructor(t,e){this.params=e;let{id:s="",userId:n}=e;this.main=this.live=new N(t,async r=>{let o=await ut(t.client,"getNotificationEvent",{id:s,userId:n,...r});return{...o,items:o.recipients}}),this.#e=new U(t,()=>this.main.refresh()),this.main.refresh()}#e;render(){let t=this.main.value,{id:e}=this.params,s=t?[...t.destinations,...t.items.flatMap(r=>r.deliveries)]:[],n=t?.nextCursor||[t?.event,...s].some(r=>r?.status==="FAILED");return a`<div class="heading">
        <div>
          <p class="muted"><a href=${$("events")}>Events</a> / #${e}</p>
          <h1 dir="auto">${t?.title||t?.event.eventType||"Event"}</h1>
        </div>
        ${n?this.#e.button("Replay failures",`the failures of event ${e}`,{eventId:e}):c}
      </div>
      ${this.#e.render()}
      <div class="trace">
        <div class="stack">
          <section class="card flush"><h2>Recipients</h2>${this.#t()}${v(this.main,r=>this.#s(r))}</section>
          ${t?.destinations.length?Fe(t):c}
        </div>
        ${t?ze(t):c}
      </div>`}#t(){let{id:t,userId:e}=this.params;return a`<form class="question" @submit=${dt("events",{id:t})}>
      ${k("Why did this user not get it?","userId",this.params)}
      <button id="explain" class="button">Explain</button>
      ${e?a`<a href=${$("events",{id:t})}>Show everybody</a>`:c}
    </form>`}#s({event:t,items:e,nextCursor:s}){if(!e.length){let n=t.status==="DISPATCHED"?"Nobody was hinted, and nobody followed the source.":"The event has not been dispatched.";return a`<p class="entry muted">${n}</p>`}return a`<ul>${e.map(je)}</ul>
      ${s?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:c}`}};function je({userId:i,reason:t,category:e,inInbox:s,read:n,code:r,explanation:o,deliveries:h}){let l=s?a`<span class="pill good">${n?"Read":"Unread"}</span>`:a`<span class="pill">Not there</span>`;return a`<li class="entry">
    <div><a href=${$("events",{userId:i})}>${i}</a><p class="muted">${[t,e].filter(Boolean).join(" \xB7 ")}</p></div>
    <div class="outcomes">${ue("inbox",l,o,[r])}${h.map(pe)}</div>
  </li>`}function pe({channel:i,status:t,code:e,explanation:s,attempts:n,dueAt:r,sentAt:o,messageId:h}){let l=o?W(o):r&&a`Due ${W(r)}`,p=[e,n>0&&Z(n,"attempt"),h&&`message ${h}`];return ue(i,z(t),a`${l}${l&&s?". ":""}${s}`,p)}function ue(i,t,e,s){return a`<span class="channel">${i}</span><span>${t}</span>
    <div>${e}<p class="muted">${s.filter(Boolean).join(" \xB7 ")}</p></div>`}function Fe({destinations:i}){let t=e=>a`<li class="entry"><b>${e.address}</b><div class="outcomes">${pe(e)}</div></li>`;return a`<section class="card flush"><h2>Destinations</h2><ul>${i.map(t)}</ul></section>`}function ze({event:i}){let{eventType:t,sourceType:e,sourceId:s,errorCode:n,errorMessage:r,attempts:o,notBefore:h}=i,l=(p,u)=>u?a`<dt>${p}</dt><dd>${u}</dd>`:c;return a`<section class="card stack facts">
    <h2>Event</h2>
    ${n?a`<div class="callout bad">${f("alert")}<p><code>${n}</code><br>${r}</p></div>`:c}
    <dl>
      ${l("Status",z(i.status))}
      ${l("Type",a`<a href=${$("events",{eventType:t})}>${t}</a>`)}
      ${l("Source",a`<a href=${$("events",{sourceType:e,sourceId:s})}>${e} ${s}</a>`)}
      ${l("Logged",W(i.createdAt))}
      ${l("Not before",h&&W(h))}
      ${l("Failed attempts",o)}
    </dl>
    <h3>Payload</h3>
    ${J(K(i.payload))}
  </section>`}var Q="belfry-console-token",We=1e4,me={overview:"Overview",events:"Events",catalog:"Catalog"},It=class extends S{constructor(){super(...arguments);this.client=new ht(new URL("..",import.meta.url),()=>sessionStorage.getItem(Q)??void 0);this.catalog=new b(this,()=>this.client.call("getNotificationCatalog",{}));this.#e=""}#e;#t;createRenderRoot(){return this}connectedCallback(){super.connectedCallback(),window.addEventListener("hashchange",async()=>{let e=document.activeElement?.id;this.#i(),await this.updateComplete,(document.getElementById(e??"")??this.querySelector("main"))?.focus({preventScroll:!0})}),setInterval(()=>!document.hidden&&this.#t?.live?.refresh(),We),this.#s()}async#s(){await this.catalog.refresh(),this.#i()}#i(){let[e="",s]=location.hash.replace(/^#\/?/,"").split(/\?(.*)/),n=Object.fromEntries(new URLSearchParams(s)),r=this.catalog.value;this.#e=e in me?e:"overview",!r||this.catalog.error?this.#t=void 0:e==="catalog"?this.#t=new mt(this,r,n):e!=="events"?this.#t=new gt(this,n):this.#t=n.id?new vt(this,n):new $t(this,r,n),this.requestUpdate()}#n(e){e?sessionStorage.setItem(Q,e.replace(/^Bearer\s+/i,"")):sessionStorage.removeItem(Q),this.#s()}render(){let e=[this.catalog.error,this.#t?.main.error].find(se),s=([n,r])=>a`<a href="#/${n}" aria-current=${n===this.#e?"page":c}>${r}</a>`;return a`<header class="bar">
        <span class="brand"><img src="icon.svg" alt="" width="26" height="26">Belfry</span>
        <nav aria-label="Sections">${e?c:Object.entries(me).map(s)}</nav>
        ${sessionStorage.getItem(Q)?a`<button class="button" @click=${()=>this.#n()}>Forget token</button>`:c}
      </header>
      <main tabindex="-1">${e instanceof R?this.#r(e):ct(this.#t,this.#t?.render()??v(this.catalog,()=>c,()=>this.#s()))}</main>`}#r({status:e,message:s}){return a`<form class="card gate" @submit=${n=>this.#n(F(n).token)}>
      ${f("lock")}
      <h1>${e===401?"You are not signed in":"You are not an operator"}</h1>
      <p>The console needs the scope <code>operate</code>. Sign in to the application as an operator and reload, or paste a token.</p>
      <p class=${sessionStorage.getItem(Q)?"failure":"muted"} role="status">The server said: ${s}</p>
      ${M("Bearer token",a`<input class="field" name="token" type="password" autocomplete="off" pattern="[ -~]+" required>`)}
      <button class="button primary">Use token</button>
      <p class="muted">It is kept in this tab until you close it.</p>
    </form>`}};customElements.define("belfry-console",It);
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
