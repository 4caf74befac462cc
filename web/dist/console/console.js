var G=globalThis,tt=G.ShadowRoot&&(G.ShadyCSS===void 0||G.ShadyCSS.nativeShadow)&&"adoptedStyleSheets"in Document.prototype&&"replace"in CSSStyleSheet.prototype,Nt=Symbol(),Lt=new WeakMap,X=class{constructor(t,e,s){if(this._$cssResult$=!0,s!==Nt)throw Error("CSSResult is not constructable. Use `unsafeCSS` or `css` instead.");this.cssText=t,this.t=e}get styleSheet(){let t=this.o,e=this.t;if(tt&&t===void 0){let s=e!==void 0&&e.length===1;s&&(t=Lt.get(e)),t===void 0&&((this.o=t=new CSSStyleSheet).replaceSync(this.cssText),s&&Lt.set(e,t))}return t}toString(){return this.cssText}},Ut=n=>new X(typeof n=="string"?n:n+"",void 0,Nt);var Dt=(n,t)=>{if(tt)n.adoptedStyleSheets=t.map(e=>e instanceof CSSStyleSheet?e:e.styleSheet);else for(let e of t){let s=document.createElement("style"),i=G.litNonce;i!==void 0&&s.setAttribute("nonce",i),s.textContent=e.cssText,n.appendChild(s)}},_t=tt?n=>n:n=>n instanceof CSSStyleSheet?(t=>{let e="";for(let s of t.cssRules)e+=s.cssText;return Ut(e)})(n):n;var{is:ve,defineProperty:ye,getOwnPropertyDescriptor:_e,getOwnPropertyNames:be,getOwnPropertySymbols:we,getPrototypeOf:Se}=Object,et=globalThis,Ot=et.trustedTypes,Ae=Ot?Ot.emptyScript:"",Ee=et.reactiveElementPolyfillSupport,O=(n,t)=>n,bt={toAttribute(n,t){switch(t){case Boolean:n=n?Ae:null;break;case Object:case Array:n=n==null?n:JSON.stringify(n)}return n},fromAttribute(n,t){let e=n;switch(t){case Boolean:e=n!==null;break;case Number:e=n===null?null:Number(n);break;case Object:case Array:try{e=JSON.parse(n)}catch{e=null}}return e}},Bt=(n,t)=>!ve(n,t),Ht={attribute:!0,type:String,converter:bt,reflect:!1,useDefault:!1,hasChanged:Bt};Symbol.metadata??=Symbol("metadata"),et.litPropertyMetadata??=new WeakMap;var y=class extends HTMLElement{static addInitializer(t){this._$Ei(),(this.l??=[]).push(t)}static get observedAttributes(){return this.finalize(),this._$Eh&&[...this._$Eh.keys()]}static createProperty(t,e=Ht){if(e.state&&(e.attribute=!1),this._$Ei(),this.prototype.hasOwnProperty(t)&&((e=Object.create(e)).wrapped=!0),this.elementProperties.set(t,e),!e.noAccessor){let s=Symbol(),i=this.getPropertyDescriptor(t,s,e);i!==void 0&&ye(this.prototype,t,i)}}static getPropertyDescriptor(t,e,s){let{get:i,set:r}=_e(this.prototype,t)??{get(){return this[e]},set(o){this[e]=o}};return{get:i,set(o){let l=i?.call(this);r?.call(this,o),this.requestUpdate(t,l,s)},configurable:!0,enumerable:!0}}static getPropertyOptions(t){return this.elementProperties.get(t)??Ht}static _$Ei(){if(this.hasOwnProperty(O("elementProperties")))return;let t=Se(this);t.finalize(),t.l!==void 0&&(this.l=[...t.l]),this.elementProperties=new Map(t.elementProperties)}static finalize(){if(this.hasOwnProperty(O("finalized")))return;if(this.finalized=!0,this._$Ei(),this.hasOwnProperty(O("properties"))){let e=this.properties,s=[...be(e),...we(e)];for(let i of s)this.createProperty(i,e[i])}let t=this[Symbol.metadata];if(t!==null){let e=litPropertyMetadata.get(t);if(e!==void 0)for(let[s,i]of e)this.elementProperties.set(s,i)}this._$Eh=new Map;for(let[e,s]of this.elementProperties){let i=this._$Eu(e,s);i!==void 0&&this._$Eh.set(i,e)}this.elementStyles=this.finalizeStyles(this.styles)}static finalizeStyles(t){let e=[];if(Array.isArray(t)){let s=new Set(t.flat(1/0).reverse());for(let i of s)e.unshift(_t(i))}else t!==void 0&&e.push(_t(t));return e}static _$Eu(t,e){let s=e.attribute;return s===!1?void 0:typeof s=="string"?s:typeof t=="string"?t.toLowerCase():void 0}constructor(){super(),this._$Ep=void 0,this.isUpdatePending=!1,this.hasUpdated=!1,this._$Em=null,this._$Ev()}_$Ev(){this._$ES=new Promise(t=>this.enableUpdating=t),this._$AL=new Map,this._$E_(),this.requestUpdate(),this.constructor.l?.forEach(t=>t(this))}addController(t){(this._$EO??=new Set).add(t),this.renderRoot!==void 0&&this.isConnected&&t.hostConnected?.()}removeController(t){this._$EO?.delete(t)}_$E_(){let t=new Map,e=this.constructor.elementProperties;for(let s of e.keys())this.hasOwnProperty(s)&&(t.set(s,this[s]),delete this[s]);t.size>0&&(this._$Ep=t)}createRenderRoot(){let t=this.shadowRoot??this.attachShadow(this.constructor.shadowRootOptions);return Dt(t,this.constructor.elementStyles),t}connectedCallback(){this.renderRoot??=this.createRenderRoot(),this.enableUpdating(!0),this._$EO?.forEach(t=>t.hostConnected?.())}enableUpdating(t){}disconnectedCallback(){this._$EO?.forEach(t=>t.hostDisconnected?.())}attributeChangedCallback(t,e,s){this._$AK(t,s)}_$ET(t,e){let s=this.constructor.elementProperties.get(t),i=this.constructor._$Eu(t,s);if(i!==void 0&&s.reflect===!0){let r=(s.converter?.toAttribute!==void 0?s.converter:bt).toAttribute(e,s.type);this._$Em=t,r==null?this.removeAttribute(i):this.setAttribute(i,r),this._$Em=null}}_$AK(t,e){let s=this.constructor,i=s._$Eh.get(t);if(i!==void 0&&this._$Em!==i){let r=s.getPropertyOptions(i),o=typeof r.converter=="function"?{fromAttribute:r.converter}:r.converter?.fromAttribute!==void 0?r.converter:bt;this._$Em=i;let l=o.fromAttribute(e,r.type);this[i]=l??this._$Ej?.get(i)??l,this._$Em=null}}requestUpdate(t,e,s,i=!1,r){if(t!==void 0){let o=this.constructor;if(i===!1&&(r=this[t]),s??=o.getPropertyOptions(t),!((s.hasChanged??Bt)(r,e)||s.useDefault&&s.reflect&&r===this._$Ej?.get(t)&&!this.hasAttribute(o._$Eu(t,s))))return;this.C(t,e,s)}this.isUpdatePending===!1&&(this._$ES=this._$EP())}C(t,e,{useDefault:s,reflect:i,wrapped:r},o){s&&!(this._$Ej??=new Map).has(t)&&(this._$Ej.set(t,o??e??this[t]),r!==!0||o!==void 0)||(this._$AL.has(t)||(this.hasUpdated||s||(e=void 0),this._$AL.set(t,e)),i===!0&&this._$Em!==t&&(this._$Eq??=new Set).add(t))}async _$EP(){this.isUpdatePending=!0;try{await this._$ES}catch(e){Promise.reject(e)}let t=this.scheduleUpdate();return t!=null&&await t,!this.isUpdatePending}scheduleUpdate(){return this.performUpdate()}performUpdate(){if(!this.isUpdatePending)return;if(!this.hasUpdated){if(this.renderRoot??=this.createRenderRoot(),this._$Ep){for(let[i,r]of this._$Ep)this[i]=r;this._$Ep=void 0}let s=this.constructor.elementProperties;if(s.size>0)for(let[i,r]of s){let{wrapped:o}=r,l=this[i];o!==!0||this._$AL.has(i)||l===void 0||this.C(i,void 0,r,l)}}let t=!1,e=this._$AL;try{t=this.shouldUpdate(e),t?(this.willUpdate(e),this._$EO?.forEach(s=>s.hostUpdate?.()),this.update(e)):this._$EM()}catch(s){throw t=!1,this._$EM(),s}t&&this._$AE(e)}willUpdate(t){}_$AE(t){this._$EO?.forEach(e=>e.hostUpdated?.()),this.hasUpdated||(this.hasUpdated=!0,this.firstUpdated(t)),this.updated(t)}_$EM(){this._$AL=new Map,this.isUpdatePending=!1}get updateComplete(){return this.getUpdateComplete()}getUpdateComplete(){return this._$ES}shouldUpdate(t){return!0}update(t){this._$Eq&&=this._$Eq.forEach(e=>this._$ET(e,this[e])),this._$EM()}updated(t){}firstUpdated(t){}};y.elementStyles=[],y.shadowRootOptions={mode:"open"},y[O("elementProperties")]=new Map,y[O("finalized")]=new Map,Ee?.({ReactiveElement:y}),(et.reactiveElementVersions??=[]).push("2.1.2");var St=globalThis,Vt=n=>n,st=St.trustedTypes,qt=st?st.createPolicy("lit-html",{createHTML:n=>n}):void 0,At="$lit$",_=`lit$${Math.random().toFixed(9).slice(2)}$`,Et="?"+_,xe=`<${Et}>`,T=document,B=()=>T.createComment(""),V=n=>n===null||typeof n!="object"&&typeof n!="function",xt=Array.isArray,Jt=n=>xt(n)||typeof n?.[Symbol.iterator]=="function",wt=`[ 	
\f\r]`,H=/<(?:(!--|\/[^a-zA-Z])|(\/?[a-zA-Z][^>\s]*)|(\/?$))/g,jt=/-->/g,Ft=/>/g,E=RegExp(`>|${wt}(?:([^\\s"'>=/]+)(${wt}*=${wt}*(?:[^ 	
\f\r"'\`<>=]|("|')|))|$)`,"g"),zt=/'/g,Wt=/"/g,Kt=/^(?:script|style|textarea|title)$/i,Tt=n=>(t,...e)=>({_$litType$:n,strings:t,values:e}),a=Tt(1),Ct=Tt(2),ns=Tt(3),C=Symbol.for("lit-noChange"),h=Symbol.for("lit-nothing"),Zt=new WeakMap,x=T.createTreeWalker(T,129);function Qt(n,t){if(!xt(n)||!n.hasOwnProperty("raw"))throw Error("invalid template strings array");return qt!==void 0?qt.createHTML(t):t}var Yt=(n,t)=>{let e=n.length-1,s=[],i,r=t===2?"<svg>":t===3?"<math>":"",o=H;for(let l=0;l<e;l++){let c=n[l],u,p,d=-1,m=0;for(;m<c.length&&(o.lastIndex=m,p=o.exec(c),p!==null);)m=o.lastIndex,o===H?p[1]==="!--"?o=jt:p[1]!==void 0?o=Ft:p[2]!==void 0?(Kt.test(p[2])&&(i=RegExp("</"+p[2],"g")),o=E):p[3]!==void 0&&(o=E):o===E?p[0]===">"?(o=i??H,d=-1):p[1]===void 0?d=-2:(d=o.lastIndex-p[2].length,u=p[1],o=p[3]===void 0?E:p[3]==='"'?Wt:zt):o===Wt||o===zt?o=E:o===jt||o===Ft?o=H:(o=E,i=void 0);let $=o===E&&n[l+1].startsWith("/>")?" ":"";r+=o===H?c+xe:d>=0?(s.push(u),c.slice(0,d)+At+c.slice(d)+_+$):c+_+(d===-2?l:$)}return[Qt(n,r+(n[e]||"<?>")+(t===2?"</svg>":t===3?"</math>":"")),s]},q=class n{constructor({strings:t,_$litType$:e},s){let i;this.parts=[];let r=0,o=0,l=t.length-1,c=this.parts,[u,p]=Yt(t,e);if(this.el=n.createElement(u,s),x.currentNode=this.el.content,e===2||e===3){let d=this.el.content.firstChild;d.replaceWith(...d.childNodes)}for(;(i=x.nextNode())!==null&&c.length<l;){if(i.nodeType===1){if(i.hasAttributes())for(let d of i.getAttributeNames())if(d.endsWith(At)){let m=p[o++],$=i.getAttribute(d).split(_),A=/([.?@])?(.*)/.exec(m);c.push({type:1,index:r,name:A[2],strings:$,ctor:A[1]==="."?it:A[1]==="?"?rt:A[1]==="@"?ot:M}),i.removeAttribute(d)}else d.startsWith(_)&&(c.push({type:6,index:r}),i.removeAttribute(d));if(Kt.test(i.tagName)){let d=i.textContent.split(_),m=d.length-1;if(m>0){i.textContent=st?st.emptyScript:"";for(let $=0;$<m;$++)i.append(d[$],B()),x.nextNode(),c.push({type:2,index:++r});i.append(d[m],B())}}}else if(i.nodeType===8)if(i.data===Et)c.push({type:2,index:r});else{let d=-1;for(;(d=i.data.indexOf(_,d+1))!==-1;)c.push({type:7,index:r}),d+=_.length-1}r++}}static createElement(t,e){let s=T.createElement("template");return s.innerHTML=t,s}};function P(n,t,e=n,s){if(t===C)return t;let i=s!==void 0?e._$Co?.[s]:e._$Cl,r=V(t)?void 0:t._$litDirective$;return i?.constructor!==r&&(i?._$AO?.(!1),r===void 0?i=void 0:(i=new r(n),i._$AT(n,e,s)),s!==void 0?(e._$Co??=[])[s]=i:e._$Cl=i),i!==void 0&&(t=P(n,i._$AS(n,t.values),i,s)),t}var nt=class{constructor(t,e){this._$AV=[],this._$AN=void 0,this._$AD=t,this._$AM=e}get parentNode(){return this._$AM.parentNode}get _$AU(){return this._$AM._$AU}u(t){let{el:{content:e},parts:s}=this._$AD,i=(t?.creationScope??T).importNode(e,!0);x.currentNode=i;let r=x.nextNode(),o=0,l=0,c=s[0];for(;c!==void 0;){if(o===c.index){let u;c.type===2?u=new R(r,r.nextSibling,this,t):c.type===1?u=new c.ctor(r,c.name,c.strings,this,t):c.type===6&&(u=new at(r,this,t)),this._$AV.push(u),c=s[++l]}o!==c?.index&&(r=x.nextNode(),o++)}return x.currentNode=T,i}p(t){let e=0;for(let s of this._$AV)s!==void 0&&(s.strings!==void 0?(s._$AI(t,s,e),e+=s.strings.length-2):s._$AI(t[e])),e++}},R=class n{get _$AU(){return this._$AM?._$AU??this._$Cv}constructor(t,e,s,i){this.type=2,this._$AH=h,this._$AN=void 0,this._$AA=t,this._$AB=e,this._$AM=s,this.options=i,this._$Cv=i?.isConnected??!0}get parentNode(){let t=this._$AA.parentNode,e=this._$AM;return e!==void 0&&t?.nodeType===11&&(t=e.parentNode),t}get startNode(){return this._$AA}get endNode(){return this._$AB}_$AI(t,e=this){t=P(this,t,e),V(t)?t===h||t==null||t===""?(this._$AH!==h&&this._$AR(),this._$AH=h):t!==this._$AH&&t!==C&&this._(t):t._$litType$!==void 0?this.$(t):t.nodeType!==void 0?this.T(t):Jt(t)?this.k(t):this._(t)}O(t){return this._$AA.parentNode.insertBefore(t,this._$AB)}T(t){this._$AH!==t&&(this._$AR(),this._$AH=this.O(t))}_(t){this._$AH!==h&&V(this._$AH)?this._$AA.nextSibling.data=t:this.T(T.createTextNode(t)),this._$AH=t}$(t){let{values:e,_$litType$:s}=t,i=typeof s=="number"?this._$AC(t):(s.el===void 0&&(s.el=q.createElement(Qt(s.h,s.h[0]),this.options)),s);if(this._$AH?._$AD===i)this._$AH.p(e);else{let r=new nt(i,this),o=r.u(this.options);r.p(e),this.T(o),this._$AH=r}}_$AC(t){let e=Zt.get(t.strings);return e===void 0&&Zt.set(t.strings,e=new q(t)),e}k(t){xt(this._$AH)||(this._$AH=[],this._$AR());let e=this._$AH,s,i=0;for(let r of t)i===e.length?e.push(s=new n(this.O(B()),this.O(B()),this,this.options)):s=e[i],s._$AI(r),i++;i<e.length&&(this._$AR(s&&s._$AB.nextSibling,i),e.length=i)}_$AR(t=this._$AA.nextSibling,e){for(this._$AP?.(!1,!0,e);t!==this._$AB;){let s=Vt(t).nextSibling;Vt(t).remove(),t=s}}setConnected(t){this._$AM===void 0&&(this._$Cv=t,this._$AP?.(t))}},M=class{get tagName(){return this.element.tagName}get _$AU(){return this._$AM._$AU}constructor(t,e,s,i,r){this.type=1,this._$AH=h,this._$AN=void 0,this.element=t,this.name=e,this._$AM=i,this.options=r,s.length>2||s[0]!==""||s[1]!==""?(this._$AH=Array(s.length-1).fill(new String),this.strings=s):this._$AH=h}_$AI(t,e=this,s,i){let r=this.strings,o=!1;if(r===void 0)t=P(this,t,e,0),o=!V(t)||t!==this._$AH&&t!==C,o&&(this._$AH=t);else{let l=t,c,u;for(t=r[0],c=0;c<r.length-1;c++)u=P(this,l[s+c],e,c),u===C&&(u=this._$AH[c]),o||=!V(u)||u!==this._$AH[c],u===h?t=h:t!==h&&(t+=(u??"")+r[c+1]),this._$AH[c]=u}o&&!i&&this.j(t)}j(t){t===h?this.element.removeAttribute(this.name):this.element.setAttribute(this.name,t??"")}},it=class extends M{constructor(){super(...arguments),this.type=3}j(t){this.element[this.name]=t===h?void 0:t}},rt=class extends M{constructor(){super(...arguments),this.type=4}j(t){this.element.toggleAttribute(this.name,!!t&&t!==h)}},ot=class extends M{constructor(t,e,s,i,r){super(t,e,s,i,r),this.type=5}_$AI(t,e=this){if((t=P(this,t,e,0)??h)===C)return;let s=this._$AH,i=t===h&&s!==h||t.capture!==s.capture||t.once!==s.once||t.passive!==s.passive,r=t!==h&&(s===h||i);i&&this.element.removeEventListener(this.name,this,s),r&&this.element.addEventListener(this.name,this,t),this._$AH=t}handleEvent(t){typeof this._$AH=="function"?this._$AH.call(this.options?.host??this.element,t):this._$AH.handleEvent(t)}},at=class{constructor(t,e,s){this.element=t,this.type=6,this._$AN=void 0,this._$AM=e,this.options=s}get _$AU(){return this._$AM._$AU}_$AI(t){P(this,t)}},Gt={M:At,P:_,A:Et,C:1,L:Yt,R:nt,D:Jt,V:P,I:R,H:M,N:rt,U:ot,B:it,F:at},Te=St.litHtmlPolyfillSupport;Te?.(q,R),(St.litHtmlVersions??=[]).push("3.3.3");var Xt=(n,t,e)=>{let s=e?.renderBefore??t,i=s._$litPart$;if(i===void 0){let r=e?.renderBefore??null;s._$litPart$=i=new R(t.insertBefore(B(),r),r,void 0,e??{})}return i._$AI(n),i};var Pt=globalThis,S=class extends y{constructor(){super(...arguments),this.renderOptions={host:this},this._$Do=void 0}createRenderRoot(){let t=super.createRenderRoot();return this.renderOptions.renderBefore??=t.firstChild,t}update(t){let e=this.render();this.hasUpdated||(this.renderOptions.isConnected=this.isConnected),super.update(t),this._$Do=Xt(e,this.renderRoot,this.renderOptions)}connectedCallback(){super.connectedCallback(),this._$Do?.setConnected(!0)}disconnectedCallback(){super.disconnectedCallback(),this._$Do?.setConnected(!1)}render(){return C}};S._$litElement$=!0,S.finalized=!0,Pt.litElementHydrateSupport?.({LitElement:S});var Ce=Pt.litElementPolyfillSupport;Ce?.({LitElement:S});(Pt.litElementVersions??=[]).push("4.2.2");var te=n=>(...t)=>({_$litDirective$:n,values:t}),lt=class{constructor(t){}get _$AU(){return this._$AM._$AU}_$AT(t,e,s){this._$Ct=t,this._$AM=e,this._$Ci=s}_$AS(t,e){return this.update(t,e)}update(t,e){return this.render(...e)}};var{I:vs}=Gt;var Pe={},ee=(n,t=Pe)=>n._$AH=t;var ct=te(class extends lt{constructor(){super(...arguments),this.key=h}render(n,t){return this.key=n,t}update(n,[t,e]){return t!==this.key&&(ee(n),this.key=t),e}});var L=class extends Error{constructor(e,s){super(s.detail??`The server answered ${e}.`);this.status=e}},se=n=>n instanceof L&&(n.status===401||n.status===403),Me=3e4,ht=class{constructor(t,e){this.base=t;this.token=e}async call(t,e){let s=t.startsWith("mark");return(await this.request(t,{method:"POST",body:JSON.stringify(e),keepalive:s})).json()}async me(){return(await this.request("me")).json()}async request(t,e={},s=!1){let i=this.token(),r=typeof i=="function"?await i({refresh:s}):i,o=await fetch(new URL(`v1/${t}`,this.base),{signal:AbortSignal.timeout(Me),credentials:i?"same-origin":"include",cache:"no-store",headers:{...e.body&&{"Content-Type":"application/json"},...r&&{Authorization:`Bearer ${r}`}},...e});if(o.ok)return o;let l=new L(o.status,await o.json().catch(()=>({})));if(o.status===401&&typeof i=="function"&&!s)return this.request(t,e,!0);throw l}};var ne="M4.5 17.5h15c-1.3-1.4-2-3-2-5V9.5a5.5 5.5 0 0 0-11 0v3c0 2-.7 3.6-2 5ZM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.75",ie="M3.5 4.5h17v4h-17ZM5 8.5V18a1.5 1.5 0 0 0 1.5 1.5h11A1.5 1.5 0 0 0 19 18V8.5",Mt="M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17Z",ke={bell:ne,muted:`${ne}M3.5 3.5l17 17`,check:"m5 12.5 4.5 4.5L19 7.5",checkAll:"m2 12.5 4.5 4.5L16 7.5M12.5 17 22 7.5",unread:"M12 7.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Z",archive:`${ie}M10 12.5h4`,unarchive:`${ie}M12 16.5V12m-2 2 2-2 2 2`,clock:`${Mt}M12 7.5V12l3 2`,info:`${Mt}M12 11.5V16M12 8v.2`,alert:`${Mt}M12 8v4.5M12 16v.2`,more:"M5 11.5v1h1v-1ZM11.5 11.5v1h1v-1ZM18 11.5v1h1v-1Z",settings:"M4 7.5h8m5 0h3M4 16.5h3m5 0h8M14.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM9.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z",back:"m14.5 6-6 6 6 6",down:"m7 10 5 5 5-5",close:"m6 6 12 12M18 6 6 18",lock:"M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3"},g=n=>a`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${ke[n]}/></svg>`;var b=class{constructor(t,e){this.host=t;this.read=e}#e=Promise.resolve();#t;refresh(){return this.#t??=this.load(t=>(this.#t=void 0,this.read(t))),this.#t}load(t){return this.#e=this.#e.then(async()=>{try{this.value=await t(this.value),this.error=void 0}catch(e){this.error=e}this.host.requestUpdate()}),this.#e}},kt=25,oe=1e3,N=class extends b{constructor(e,s){super(e,async i=>{let r=Math.max(kt,i?.items.length??0),o=await s({limit:Math.min(r,oe)});for(;o.nextCursor&&o.items.length<r;)o=await re(o,s,r-o.items.length);return o});this.page=s}more(){return this.load(async e=>e?re(e,this.page,kt):this.page({limit:kt}))}};async function re(n,t,e){if(!n.nextCursor)return n;let s=await t({limit:Math.min(e,oe),cursor:n.nextCursor});return{...s,items:[...n.items,...s.items]}}var Ie=[["year",31536e3],["month",2592e3],["day",86400],["hour",3600],["minute",60]];function ae(n,t,e=Date.now()){let s=(e-Date.parse(n))/1e3,[i,r]=Ie.find(([,o])=>s>=o)??["second",1/0];return new Intl.RelativeTimeFormat(t,{numeric:"auto",style:"narrow"}).format(-Math.floor(s/r),i)}function j(n,t){return new Date(n).toLocaleString(t,{dateStyle:"medium",timeStyle:"short"})}function le(n){return n.replace(/[_-]+/g," ").replace(/^./,t=>t.toUpperCase())}function f(n,t={}){let e=new URLSearchParams(Object.entries(t).filter(s=>!!s[1]));return`#/${n}${e.size?`?${e}`:""}`}function F(n){return n.preventDefault(),Object.fromEntries([...new FormData(n.target)].map(([t,e])=>[t,String(e).trim()]))}var dt=(n,t={})=>e=>{let s=f(n,{...t,...F(e)});s===location.hash?window.dispatchEvent(new HashChangeEvent("hashchange")):location.hash=s},It=n=>n instanceof Error?n.message:String(n);function v(n,t,e=()=>n.refresh()){let s=a`<div class="callout bad" role="alert">
    ${g("alert")}<p>${n.value?"This may be out of date":"This could not be loaded"}: ${It(n.error)}</p>
    <button class="button" @click=${e}>Try again</button>
  </div>`,i=n.error?h:a`<p class="blank muted" role="status">Loading…</p>`;return a`${n.error?s:h}${n.value?t(n.value):i}`}var k=(n,t)=>a`<label class="labelled"><span>${n}</span>${t}</label>`,I=(n,t,e,s)=>k(n,a`<input class="field" id=${t} name=${t} value=${e[t]??""} list=${s??h}
      placeholder=${t==="userId"?"Their id":h} autocomplete="off">`),Re={DISPATCHED:"good",SENT:"good",PENDING:"waiting",FAILED:"bad"},z=n=>a`<span class="pill ${Re[n]??""}">${le(n.toLowerCase())}</span>`,W=n=>a`<time datetime=${n} title=${n}>${j(n)}</time>`,ce=n=>a`<time datetime=${n} title=${j(n)}>${ae(n,"en")}</time>`,Z=(n,t)=>`${n.toLocaleString()} ${t}${n===1?"":"s"}`;function w(n){let[t,e]=[[86400,"d"],[3600,"h"],[60,"min"]].find(([s])=>n>=s)??[1,"s"];return`${(n/t).toLocaleString(void 0,{maximumFractionDigits:1})} ${e}`}var J=n=>a`<pre tabindex="0">${n}</pre>`;function pt(n){let{rawJSON:t}=JSON;return JSON.parse(n,(e,s,i)=>typeof s=="number"&&t&&i?.source&&i.source!==String(s)?t(i.source):s)}var K=n=>JSON.stringify(n,null,2);async function ut(n,t,e){let s=await n.request(t,{method:"POST",body:JSON.stringify(e)});return pt(await s.text())}var Le={sourceReaders:"Hinted recipients and followers who may read the source",parentReaders:"Hinted recipients and followers who may read the source\u2019s first parent",hintedReaders:"Hinted recipients who may read the source, and no followers",hintedOnly:"Hinted recipients, whether or not they may read the source, and no followers"},mt=class{constructor(t,e,{type:s}){this.shell=t;this.catalog=e;let i=e.categories.flatMap(({events:r})=>r);this.#t=i.find(({key:r})=>r===s)??i[0],this.#e=e.categories.find(({events:r})=>r.some(o=>o===this.#t)),this.#s=e.language,this.main=new b(t,()=>{let r=this.#i?pt(this.#i):void 0;return ut(t.client,"previewNotification",{eventType:this.#t?.key??"",locale:this.#s,payload:r})}),this.#t&&this.main.refresh()}#e;#t;#s;#n="inbox";#i;render(){let[t,e]=[this.#t,this.#e];if(!t||!e)return a`<h1>Catalog</h1><div class="card blank">${g("bell")}<p>The catalog has no event types</p></div>`;let{categories:s}=this.catalog;return a`<h1>Catalog</h1>
      <div class="catalog">
        <nav class="card" aria-label="Event types">
          ${s.map(i=>Ne(i,s,t))}
        </nav>
        <div class="stack">${Ue(t,e,s)}${this.#r(t)}</div>
      </div>`}#r({locales:t}){let e=(o,l,c,u)=>a`<div class="segments" role="group" aria-label=${o}>
        ${l.map(p=>a`<button aria-pressed=${p===c} @click=${()=>u(p)}>${p}</button>`)}
      </div>`,s=o=>{this.#n=o,this.shell.requestUpdate()},i=o=>{this.#s=o,this.main.refresh()},r=o=>{this.#i=F(o).payload,this.main.refresh()};return a`<section class="card stack">
      <h2>Preview</h2>
      <div class="heading">
        ${e("Channel",["inbox",...this.catalog.channels],this.#n,s)}
        ${e("Language",[...new Set([this.catalog.language,...t])],this.#s,i)}
      </div>
      ${v(this.main,o=>Oe(o,this.#n))}
      <form class="stack" @submit=${r}>
        ${k("Payload",a`<textarea class="field" name="payload" rows="12" spellcheck="false" .value=${this.#i||(K(this.main.value?.payload)??"")}></textarea>`)}
        <div class="cluster"><button class="button">Render</button><span class="muted">Nothing is sent or stored.</span></div>
      </form>
    </section>`}};function Ne(n,t,e){let s=({key:o},l)=>a`<li><a id="type-${o}${l?`-${l}`:""}" href=${f("catalog",{type:o})} aria-current=${!l&&o===e.key}>
      ${o} ${l?a`<span class="muted">if ${l}</span>`:h}
    </a></li>`,i=o=>o.categoryByReason.filter(l=>l.category===n.key).map(({reason:l})=>s(o,l)),r=[...n.events.map(o=>s(o)),...t.flatMap(({events:o})=>o.flatMap(i))];return a`<h2>${n.name}</h2>${r.length?a`<ul>${r}</ul>`:a`<p class="muted">No event types</p>`}`}function Ue({key:n,title:t,body:e,url:s,audience:i,categoryByReason:r},o,l){let c=(p,d)=>d?a`<dt>${p}</dt><dd><code>${d}</code></dd>`:h,u=r.flatMap(({reason:p,category:d})=>l.filter(({key:m})=>m===d).map(m=>he(`If ${p}`,m)));return a`<section class="card stack">
    <div class="heading"><h2 class="large">${n}</h2><a href=${f("events",{eventType:n})}>Recent events</a></div>
    <dl>
      <dt>Audience</dt><dd>${Le[i]}</dd>
      ${he("Category",o)}${u}
      ${c("Title",t)}${c("Body",e)}${c("URL",s)}
    </dl>
  </section>`}function he(n,{name:t,description:e,required:s,channels:i}){return a`<dt>${n}</dt>
    <dd>
      <div class="cluster">${t}${s?" (required)":""} ${i.map(r=>a`<span class="pill">${De(r)}</span>`)}</div>
      <p class="muted">${e}</p>
    </dd>`}function De({channel:n,optIn:t,delaySeconds:e,windowSeconds:s,unlessRead:i}){let r=e&&`after ${w(e)}`,o=s&&`digest of ${w(s)}`;return[n,t&&"opt-in",r,o,i&&"unless read"].filter(Boolean).join(" \xB7 ")}function Oe({error:n,title:t,body:e,url:s,channels:i},r){if(n)return a`<div class="callout bad">${g("alert")}<p>The templates fail on this payload: ${n}</p></div>`;let o=i.find(({channel:l})=>l===r);return o?He(o):a`<div class="stage"><div class="card sample">
    ${g("bell")}<div><b dir="auto">${t}</b><p class="muted" dir="auto">${e}</p><code class="muted">${s}</code></div>
  </div></div>`}function He({contentType:n,body:t}){if(!n)return a`<p class="stage muted">${t}</p>`;if(n.startsWith("text/html"))return ct(t,Be(t));try{return J(K(pt(t)))}catch{return J(t)}}function Be(n){return a`<iframe title="The message as HTML" src="mail.html" sandbox="allow-same-origin" @load=${({target:e})=>{let s=e,i=s.contentDocument?.documentElement;i&&(i.innerHTML=n,i.addEventListener("click",r=>r.preventDefault()),new ResizeObserver(()=>s.setAttribute("height",String(i.offsetHeight))).observe(i))}}></iframe>`}var Ve={"":"Any",PENDING:"Pending",DISPATCHED:"Dispatched",FAILED:"Failed",CANCELLED:"Cancelled",undelivered:"A message failed"},$t=class{constructor(t,e,s){this.catalog=e;this.params=s;let{status:i,eventType:r,sourceType:o,sourceId:l,userId:c}=s,p={...i==="undelivered"?{failedDeliveries:!0}:{status:i},eventType:r,sourceType:o,sourceId:l,userId:c};this.main=new N(t,d=>t.client.call("listNotificationEvents",{...p,...d})),this.main.refresh()}render(){let{params:t}=this,e=([i,r])=>a`<option value=${i} ?selected=${i===t.status}>${r}</option>`,s=this.catalog.categories.flatMap(({events:i})=>i.map(({key:r})=>a`<option value=${r}></option>`));return a`<h1>Events</h1>
      <form class="card filters" role="search" @submit=${dt("events")}>
        ${I("Event type","eventType",t,"types")}<datalist id="types">${s}</datalist>
        ${I("Source type","sourceType",t)}
        ${I("Source id","sourceId",t)}
        ${I("User id","userId",t)}
        ${k("Status",a`<select class="field" id="status" name="status">${Object.entries(Ve).map(e)}</select>`)}
        <button id="search" class="button primary">Search</button>
      </form>
      ${v(this.main,i=>this.#e(i))}`}#e({items:t,nextCursor:e}){if(!t.length){let i=Object.keys(this.params).length>0;return a`<div class="card blank">${g("bell")}<p>${i?"No event matches":"No event has been logged yet"}</p></div>`}let s=i=>a`<tr>
      <td><a href=${f("events",{id:i.id,userId:this.params.userId})}>${i.eventType}</a> <span class="muted">#${i.id}</span></td>
      <td>${i.sourceType} ${i.sourceId}</td>
      <td>${z(i.status)} ${i.errorCode?a`<code class="muted">${i.errorCode}</code>`:h}</td>
      <td class="muted">${ce(i.createdAt)}</td>
    </tr>`;return a`<div class="card flush">
      <table class="events"><thead><tr><th>Event</th><th>Source</th><th>Status</th><th>Logged</th></tr></thead><tbody>${t.map(s)}</tbody></table>
      ${e?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:h}
    </div>`}};var qe={3600:"hour",21600:"6 hours",86400:"day",604800:"week"},de=n=>n.reduce((t,e)=>t+e,0);function je(n){let t=10**Math.floor(Math.log10(Math.max(n/2,1)));return 2*t*Math.max(1,Math.ceil(n/2/t))}function ft(n,{buckets:t,bucketSeconds:e},s){let i=t.map(m=>de(s.map(({of:$})=>$(m)))),[r,o]=[de(i),Math.max(...i)],l=je(o),c=e*t.length,u=c>86400,p=m=>m&&new Date(m.start).toLocaleString(void 0,u?{month:"short",day:"numeric"}:{timeStyle:"short"}),d=(m,$)=>{let A=l,fe=s.map(({of:Y,tone:yt})=>(A-=Y(m),Ct`<rect class=${yt} x=${$+.12} y=${A} width="0.76" height=${Y(m)}/>`)),ge=s.map(({name:Y,of:yt})=>`${Y}: ${yt(m).toLocaleString()}`);return Ct`<g><title>${[j(m.start),...ge].join(`
`)}</title><rect class="slot" x=${$} width="1" height=${l}/>${fe}</g>`};return a`<section class="card chart">
    <div class="heading">
      <h2>${n}</h2>
      <p class="cluster muted">${s.length>1?s.map(({name:m,tone:$})=>a`<span class="key ${$}">${m}</span>`):h}</p>
    </div>
    <p class="figure">${r.toLocaleString()} <span class="muted">in the last ${qe[c]??w(c)}</span></p>
    <div class="plot" role="img" aria-label="${n} over time: ${r} in all, and at most ${o} in ${w(e)}">
      <div class="y">${[l,l/2,0].map(m=>a`<span>${m.toLocaleString(void 0,{notation:"compact"})}</span>`)}</div>
      <svg viewBox="0 0 ${t.length} ${l}" preserveAspectRatio="none">${t.map(d)}</svg>
      <div class="x"><span>${p(t[0])}</span><span>${p(t[t.length/2])}</span><span>Now</span></div>
      <div class="scale">Each bar is ${w(e)}</div>
    </div>
  </section>`}var U=class{constructor(t,e){this.shell=t;this.done=e}#e;#t;#s=()=>document.querySelector("dialog");button(t,e,s){return a`<button class="button" aria-label="${t}: ${e}" @click=${()=>{this.#e={input:s,what:e},this.shell.requestUpdate(),this.#s()?.showModal()}}>${t}</button>`}render(){return a`<dialog class="card" aria-labelledby="question">
        <form method="dialog" @submit=${({submitter:e})=>e?.id==="replay"&&this.#n()}>
          <h2 id="question">Replay ${this.#e?.what}?</h2>
          <p>What has failed is queued again, and goes out to its recipients. What was sent is left alone.</p>
          <div class="cluster"><button class="button">Cancel</button><button id="replay" class="button primary">Replay</button></div>
        </form>
      </dialog>
      <div role="status">${this.#t?a`<p class="callout ${this.#t.tone}">${this.#t.text}</p>`:h}</div>`}async#n(){if(this.#e){try{let{events:t,messages:e}=await this.shell.client.call("replayNotificationFailures",this.#e.input);this.#t={text:`Queued ${Z(t,"event")} and ${Z(e,"message")} again.`,tone:"good"}}catch(t){this.#t={text:`The replay failed: ${It(t)}`,tone:"bad"}}this.done()}}};var Fe={60:"Hour",360:"6 hours",1440:"Day",10080:"Week"},ze=1e5;function D(n,t){return n.reduce((s,i)=>s+i[t],0).toLocaleString()+(n.some(s=>s[t]>=ze)?"+":"")}function pe(n){return n.some(({due:t})=>t)?w(Math.max(...n.map(t=>t.oldestSeconds))):"\u2013"}var gt=class{#e;#t;constructor(t,{minutes:e="1440"}){this.#e=e,this.main=this.live=new b(t,()=>t.client.call("getNotificationStats",{minutes:Number(e)})),this.#t=new U(t,()=>this.main.refresh()),this.main.refresh()}render(){let t=([e,s])=>a`<a id="span-${e}" href=${f("overview",{minutes:e})} aria-current=${e===this.#e}>${s}</a>`;return a`<div class="heading"><h1>Overview</h1><nav class="segments" aria-label="Span">${Object.entries(Fe).map(t)}</nav></div>
      ${this.#t.render()}
      ${v(this.main,e=>[We(e),Ze(e),this.#s(e)])}`}#s({events:t,channels:e}){let s=(i,r,o,l)=>a`<tr>
      <th scope="row">${i}</th>
      <td>${D([r],"due")}</td><td>${pe([r])}</td><td>${D([r],"waiting")}</td>
      <td>${r.failed?a`<a class="bad" href=${f("events",o)}>${D([r],"failed")}</a>`:0}</td>
      <td>${r.failed?l:h}</td>
    </tr>`;return a`<section class="card flush">
      <h2>Queues</h2>
      <table class="figures">
        <thead><tr><th>Queue</th><th>Due</th><th>Oldest</th><th>Waiting</th><th>Failed</th><th><span class="unseen">Replay</span></th></tr></thead>
        <tbody>
          ${s("Events",t,{status:"FAILED"},this.#t.button("Replay all","every failed event and message",{}))}
          ${e.map(({channel:i,...r})=>s(i,r,{status:"undelivered"},this.#t.button("Replay",`the failures on ${i}`,{channel:i})))}
        </tbody>
      </table>
    </section>`}};function We({events:n,channels:t}){let e=[n,...t],s=(i,r,o,l=!1)=>a`<section class="card"><h2>${i}</h2><p class="figure ${l?"bad":""}">${r}</p><p class="muted">${o}</p></section>`;return a`<div class="tiles">
    ${s("Backlog",D(e,"due"),"Due, and not yet taken")}
    ${s("Oldest",pe(e),"Longest wait in the backlog")}
    ${s("Waiting",D(e,"waiting"),"Scheduled, retrying or in hand")}
    ${s("Failed",D(e,"failed"),"Kept until replayed",e.some(({failed:i})=>i))}
  </div>`}function Ze(n){return a`<div class="charts">
    ${ft("Events logged",n,[{name:"Events",tone:"accent",of:t=>t.events}])}
    ${ft("Messages sent",n,[{name:"Messages",tone:"good",of:t=>t.messagesSent}])}
    ${ft("Failures",n,[{name:"Events",tone:"bad",of:t=>t.eventsFailed},{name:"Messages",tone:"waiting",of:t=>t.messagesFailed}])}
  </div>`}var vt=class{constructor(t,e){this.params=e;let{id:s="",userId:i}=e;this.main=this.live=new N(t,async r=>{let o=await ut(t.client,"getNotificationEvent",{id:s,userId:i,...r});return{...o,items:o.recipients}}),this.#e=new U(t,()=>this.main.refresh()),this.main.refresh()}#e;render(){let t=this.main.value,{id:e}=this.params,s=t?[...t.destinations,...t.items.flatMap(r=>r.deliveries)]:[],i=t?.nextCursor||[t?.event,...s].some(r=>r?.status==="FAILED");return a`<div class="heading">
        <div>
          <p class="muted"><a href=${f("events")}>Events</a> / #${e}</p>
          <h1 dir="auto">${t?.title||t?.event.eventType||"Event"}</h1>
        </div>
        ${i?this.#e.button("Replay failures",`the failures of event ${e}`,{eventId:e}):h}
      </div>
      ${this.#e.render()}
      <div class="trace">
        <div class="stack">
          <section class="card flush"><h2>Recipients</h2>${this.#t()}${v(this.main,r=>this.#s(r))}</section>
          ${t?.destinations.length?Ke(t):h}
        </div>
        ${t?Qe(t):h}
      </div>`}#t(){let{id:t,userId:e}=this.params;return a`<form class="question" @submit=${dt("events",{id:t})}>
      ${I("Why did this user not get it?","userId",this.params)}
      <button id="explain" class="button">Explain</button>
      ${e?a`<a href=${f("events",{id:t})}>Show everybody</a>`:h}
    </form>`}#s({event:t,items:e,nextCursor:s}){if(!e.length){let i=t.status==="DISPATCHED"?"Nobody was hinted, and nobody followed the source.":"The event has not been dispatched.";return a`<p class="entry muted">${i}</p>`}return a`<ul>${e.map(Je)}</ul>
      ${s?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:h}`}};function Je({userId:n,reason:t,category:e,inInbox:s,read:i,code:r,explanation:o,deliveries:l}){let c=s?a`<span class="pill good">${i?"Read":"Unread"}</span>`:a`<span class="pill">Not there</span>`;return a`<li class="entry">
    <div><a href=${f("events",{userId:n})}>${n}</a><p class="muted">${[t,e].filter(Boolean).join(" \xB7 ")}</p></div>
    <div class="outcomes">${me("inbox",c,o,[r])}${l.map(ue)}</div>
  </li>`}function ue({channel:n,status:t,code:e,explanation:s,attempts:i,dueAt:r,sentAt:o,messageId:l}){let c=o?W(o):r&&a`Due ${W(r)}`,u=t==="SENT",p=a`<p class=${u?"muted":""}>${s}</p>`,d=[!u&&e,i>0&&Z(i,"attempt"),l&&`message ${l}`];return me(n,z(t),a`${c}${p}`,d)}function me(n,t,e,s){return a`<span class="channel">${n}</span><span>${t}</span>
    <div>${e}<p class="muted">${s.filter(Boolean).join(" \xB7 ")}</p></div>`}function Ke({destinations:n}){let t=e=>a`<li class="entry"><b>${e.address}</b><div class="outcomes">${ue(e)}</div></li>`;return a`<section class="card flush"><h2>Destinations</h2><ul>${n.map(t)}</ul></section>`}function Qe({event:n}){let{eventType:t,sourceType:e,sourceId:s,errorCode:i,errorMessage:r,attempts:o,notBefore:l}=n,c=(u,p)=>p?a`<dt>${u}</dt><dd>${p}</dd>`:h;return a`<section class="card stack facts">
    <h2>Event</h2>
    ${i?a`<div class="callout bad">${g("alert")}<p><code>${i}</code><br>${r}</p></div>`:h}
    <dl>
      ${c("Status",z(n.status))}
      ${c("Type",a`<a href=${f("events",{eventType:t})}>${t}</a>`)}
      ${c("Source",a`<a href=${f("events",{sourceType:e,sourceId:s})}>${e} ${s}</a>`)}
      ${c("Logged",W(n.createdAt))}
      ${c("Not before",l&&W(l))}
      ${c("Failed attempts",o)}
    </dl>
    <h3>Payload</h3>
    ${J(K(n.payload))}
  </section>`}var Q="belfry-console-token",Ye=1e4,$e={overview:"Overview",events:"Events",catalog:"Catalog"},Rt=class extends S{constructor(){super(...arguments);this.client=new ht(new URL("..",import.meta.url),()=>sessionStorage.getItem(Q)??void 0);this.catalog=new b(this,()=>this.client.call("getNotificationCatalog",{}));this.#e=""}#e;#t;createRenderRoot(){return this}connectedCallback(){super.connectedCallback(),window.addEventListener("hashchange",async()=>{let e=document.activeElement?.id;this.#n(),await this.updateComplete,(document.getElementById(e??"")??this.querySelector("main"))?.focus({preventScroll:!0})}),setInterval(()=>!document.hidden&&this.#t?.live?.refresh(),Ye),this.#s()}async#s(){await this.catalog.refresh(),this.#n()}#n(){let[e="",s]=location.hash.replace(/^#\/?/,"").split(/\?(.*)/),i=Object.fromEntries(new URLSearchParams(s)),r=this.catalog.value;this.#e=e in $e?e:"overview",!r||this.catalog.error?this.#t=void 0:e==="catalog"?this.#t=new mt(this,r,i):e!=="events"?this.#t=new gt(this,i):this.#t=i.id?new vt(this,i):new $t(this,r,i),this.requestUpdate()}#i(e){e?sessionStorage.setItem(Q,e.replace(/^Bearer\s+/i,"")):sessionStorage.removeItem(Q),this.#s()}render(){let e=[this.catalog.error,this.#t?.main.error].find(se),s=([i,r])=>a`<a href="#/${i}" aria-current=${i===this.#e?"page":h}>${r}</a>`;return a`<header class="bar">
        <span class="brand"><img src="icon.svg" alt="" width="26" height="26">Belfry</span>
        <nav aria-label="Sections">${e?h:Object.entries($e).map(s)}</nav>
        ${sessionStorage.getItem(Q)?a`<button class="button" @click=${()=>this.#i()}>Forget token</button>`:h}
      </header>
      <main tabindex="-1">${e instanceof L?this.#r(e):ct(this.#t,this.#t?.render()??v(this.catalog,()=>h,()=>this.#s()))}</main>`}#r({status:e,message:s}){return a`<form class="card gate" @submit=${i=>this.#i(F(i).token)}>
      ${g("lock")}
      <h1>${e===401?"You are not signed in":"You are not an operator"}</h1>
      <p>The console needs the scope <code>operate</code>. Sign in to the application as an operator and reload, or paste a token.</p>
      <p class=${sessionStorage.getItem(Q)?"failure":"muted"} role="status">The server said: ${s}</p>
      ${k("Bearer token",a`<input class="field" name="token" type="password" autocomplete="off" pattern="[ -~]+" required>`)}
      <button class="button primary">Use token</button>
      <p class="muted">It is kept in this tab until you close it.</p>
    </form>`}};customElements.define("belfry-console",Rt);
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
