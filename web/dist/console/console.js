var X=globalThis,et=X.ShadowRoot&&(X.ShadyCSS===void 0||X.ShadyCSS.nativeShadow)&&"adoptedStyleSheets"in Document.prototype&&"replace"in CSSStyleSheet.prototype,Ut=Symbol(),Nt=new WeakMap,tt=class{constructor(t,e,s){if(this._$cssResult$=!0,s!==Ut)throw Error("CSSResult is not constructable. Use `unsafeCSS` or `css` instead.");this.cssText=t,this.t=e}get styleSheet(){let t=this.o,e=this.t;if(et&&t===void 0){let s=e!==void 0&&e.length===1;s&&(t=Nt.get(e)),t===void 0&&((this.o=t=new CSSStyleSheet).replaceSync(this.cssText),s&&Nt.set(e,t))}return t}toString(){return this.cssText}},Ot=n=>new tt(typeof n=="string"?n:n+"",void 0,Ut);var Dt=(n,t)=>{if(et)n.adoptedStyleSheets=t.map(e=>e instanceof CSSStyleSheet?e:e.styleSheet);else for(let e of t){let s=document.createElement("style"),i=X.litNonce;i!==void 0&&s.setAttribute("nonce",i),s.textContent=e.cssText,n.appendChild(s)}},bt=et?n=>n:n=>n instanceof CSSStyleSheet?(t=>{let e="";for(let s of t.cssRules)e+=s.cssText;return Ot(e)})(n):n;var{is:ye,defineProperty:_e,getOwnPropertyDescriptor:be,getOwnPropertyNames:we,getOwnPropertySymbols:Se,getPrototypeOf:Ae}=Object,st=globalThis,Ht=st.trustedTypes,Ee=Ht?Ht.emptyScript:"",xe=st.reactiveElementPolyfillSupport,B=(n,t)=>n,wt={toAttribute(n,t){switch(t){case Boolean:n=n?Ee:null;break;case Object:case Array:n=n==null?n:JSON.stringify(n)}return n},fromAttribute(n,t){let e=n;switch(t){case Boolean:e=n!==null;break;case Number:e=n===null?null:Number(n);break;case Object:case Array:try{e=JSON.parse(n)}catch{e=null}}return e}},Vt=(n,t)=>!ye(n,t),Bt={attribute:!0,type:String,converter:wt,reflect:!1,useDefault:!1,hasChanged:Vt};Symbol.metadata??=Symbol("metadata"),st.litPropertyMetadata??=new WeakMap;var _=class extends HTMLElement{static addInitializer(t){this._$Ei(),(this.l??=[]).push(t)}static get observedAttributes(){return this.finalize(),this._$Eh&&[...this._$Eh.keys()]}static createProperty(t,e=Bt){if(e.state&&(e.attribute=!1),this._$Ei(),this.prototype.hasOwnProperty(t)&&((e=Object.create(e)).wrapped=!0),this.elementProperties.set(t,e),!e.noAccessor){let s=Symbol(),i=this.getPropertyDescriptor(t,s,e);i!==void 0&&_e(this.prototype,t,i)}}static getPropertyDescriptor(t,e,s){let{get:i,set:r}=be(this.prototype,t)??{get(){return this[e]},set(o){this[e]=o}};return{get:i,set(o){let c=i?.call(this);r?.call(this,o),this.requestUpdate(t,c,s)},configurable:!0,enumerable:!0}}static getPropertyOptions(t){return this.elementProperties.get(t)??Bt}static _$Ei(){if(this.hasOwnProperty(B("elementProperties")))return;let t=Ae(this);t.finalize(),t.l!==void 0&&(this.l=[...t.l]),this.elementProperties=new Map(t.elementProperties)}static finalize(){if(this.hasOwnProperty(B("finalized")))return;if(this.finalized=!0,this._$Ei(),this.hasOwnProperty(B("properties"))){let e=this.properties,s=[...we(e),...Se(e)];for(let i of s)this.createProperty(i,e[i])}let t=this[Symbol.metadata];if(t!==null){let e=litPropertyMetadata.get(t);if(e!==void 0)for(let[s,i]of e)this.elementProperties.set(s,i)}this._$Eh=new Map;for(let[e,s]of this.elementProperties){let i=this._$Eu(e,s);i!==void 0&&this._$Eh.set(i,e)}this.elementStyles=this.finalizeStyles(this.styles)}static finalizeStyles(t){let e=[];if(Array.isArray(t)){let s=new Set(t.flat(1/0).reverse());for(let i of s)e.unshift(bt(i))}else t!==void 0&&e.push(bt(t));return e}static _$Eu(t,e){let s=e.attribute;return s===!1?void 0:typeof s=="string"?s:typeof t=="string"?t.toLowerCase():void 0}constructor(){super(),this._$Ep=void 0,this.isUpdatePending=!1,this.hasUpdated=!1,this._$Em=null,this._$Ev()}_$Ev(){this._$ES=new Promise(t=>this.enableUpdating=t),this._$AL=new Map,this._$E_(),this.requestUpdate(),this.constructor.l?.forEach(t=>t(this))}addController(t){(this._$EO??=new Set).add(t),this.renderRoot!==void 0&&this.isConnected&&t.hostConnected?.()}removeController(t){this._$EO?.delete(t)}_$E_(){let t=new Map,e=this.constructor.elementProperties;for(let s of e.keys())this.hasOwnProperty(s)&&(t.set(s,this[s]),delete this[s]);t.size>0&&(this._$Ep=t)}createRenderRoot(){let t=this.shadowRoot??this.attachShadow(this.constructor.shadowRootOptions);return Dt(t,this.constructor.elementStyles),t}connectedCallback(){this.renderRoot??=this.createRenderRoot(),this.enableUpdating(!0),this._$EO?.forEach(t=>t.hostConnected?.())}enableUpdating(t){}disconnectedCallback(){this._$EO?.forEach(t=>t.hostDisconnected?.())}attributeChangedCallback(t,e,s){this._$AK(t,s)}_$ET(t,e){let s=this.constructor.elementProperties.get(t),i=this.constructor._$Eu(t,s);if(i!==void 0&&s.reflect===!0){let r=(s.converter?.toAttribute!==void 0?s.converter:wt).toAttribute(e,s.type);this._$Em=t,r==null?this.removeAttribute(i):this.setAttribute(i,r),this._$Em=null}}_$AK(t,e){let s=this.constructor,i=s._$Eh.get(t);if(i!==void 0&&this._$Em!==i){let r=s.getPropertyOptions(i),o=typeof r.converter=="function"?{fromAttribute:r.converter}:r.converter?.fromAttribute!==void 0?r.converter:wt;this._$Em=i;let c=o.fromAttribute(e,r.type);this[i]=c??this._$Ej?.get(i)??c,this._$Em=null}}requestUpdate(t,e,s,i=!1,r){if(t!==void 0){let o=this.constructor;if(i===!1&&(r=this[t]),s??=o.getPropertyOptions(t),!((s.hasChanged??Vt)(r,e)||s.useDefault&&s.reflect&&r===this._$Ej?.get(t)&&!this.hasAttribute(o._$Eu(t,s))))return;this.C(t,e,s)}this.isUpdatePending===!1&&(this._$ES=this._$EP())}C(t,e,{useDefault:s,reflect:i,wrapped:r},o){s&&!(this._$Ej??=new Map).has(t)&&(this._$Ej.set(t,o??e??this[t]),r!==!0||o!==void 0)||(this._$AL.has(t)||(this.hasUpdated||s||(e=void 0),this._$AL.set(t,e)),i===!0&&this._$Em!==t&&(this._$Eq??=new Set).add(t))}async _$EP(){this.isUpdatePending=!0;try{await this._$ES}catch(e){Promise.reject(e)}let t=this.scheduleUpdate();return t!=null&&await t,!this.isUpdatePending}scheduleUpdate(){return this.performUpdate()}performUpdate(){if(!this.isUpdatePending)return;if(!this.hasUpdated){if(this.renderRoot??=this.createRenderRoot(),this._$Ep){for(let[i,r]of this._$Ep)this[i]=r;this._$Ep=void 0}let s=this.constructor.elementProperties;if(s.size>0)for(let[i,r]of s){let{wrapped:o}=r,c=this[i];o!==!0||this._$AL.has(i)||c===void 0||this.C(i,void 0,r,c)}}let t=!1,e=this._$AL;try{t=this.shouldUpdate(e),t?(this.willUpdate(e),this._$EO?.forEach(s=>s.hostUpdate?.()),this.update(e)):this._$EM()}catch(s){throw t=!1,this._$EM(),s}t&&this._$AE(e)}willUpdate(t){}_$AE(t){this._$EO?.forEach(e=>e.hostUpdated?.()),this.hasUpdated||(this.hasUpdated=!0,this.firstUpdated(t)),this.updated(t)}_$EM(){this._$AL=new Map,this.isUpdatePending=!1}get updateComplete(){return this.getUpdateComplete()}getUpdateComplete(){return this._$ES}shouldUpdate(t){return!0}update(t){this._$Eq&&=this._$Eq.forEach(e=>this._$ET(e,this[e])),this._$EM()}updated(t){}firstUpdated(t){}};_.elementStyles=[],_.shadowRootOptions={mode:"open"},_[B("elementProperties")]=new Map,_[B("finalized")]=new Map,xe?.({ReactiveElement:_}),(st.reactiveElementVersions??=[]).push("2.1.2");var At=globalThis,qt=n=>n,nt=At.trustedTypes,jt=nt?nt.createPolicy("lit-html",{createHTML:n=>n}):void 0,Et="$lit$",b=`lit$${Math.random().toFixed(9).slice(2)}$`,xt="?"+b,Te=`<${xt}>`,T=document,q=()=>T.createComment(""),j=n=>n===null||typeof n!="object"&&typeof n!="function",Tt=Array.isArray,Jt=n=>Tt(n)||typeof n?.[Symbol.iterator]=="function",St=`[ 	
\f\r]`,V=/<(?:(!--|\/[^a-zA-Z])|(\/?[a-zA-Z][^>\s]*)|(\/?$))/g,Ft=/-->/g,zt=/>/g,E=RegExp(`>|${St}(?:([^\\s"'>=/]+)(${St}*=${St}*(?:[^ 	
\f\r"'\`<>=]|("|')|))|$)`,"g"),Wt=/'/g,Zt=/"/g,Gt=/^(?:script|style|textarea|title)$/i,Ct=n=>(t,...e)=>({_$litType$:n,strings:t,values:e}),a=Ct(1),Pt=Ct(2),os=Ct(3),C=Symbol.for("lit-noChange"),d=Symbol.for("lit-nothing"),Kt=new WeakMap,x=T.createTreeWalker(T,129);function Yt(n,t){if(!Tt(n)||!n.hasOwnProperty("raw"))throw Error("invalid template strings array");return jt!==void 0?jt.createHTML(t):t}var Qt=(n,t)=>{let e=n.length-1,s=[],i,r=t===2?"<svg>":t===3?"<math>":"",o=V;for(let c=0;c<e;c++){let l=n[c],p,m,h=-1,u=0;for(;u<l.length&&(o.lastIndex=u,m=o.exec(l),m!==null);)u=o.lastIndex,o===V?m[1]==="!--"?o=Ft:m[1]!==void 0?o=zt:m[2]!==void 0?(Gt.test(m[2])&&(i=RegExp("</"+m[2],"g")),o=E):m[3]!==void 0&&(o=E):o===E?m[0]===">"?(o=i??V,h=-1):m[1]===void 0?h=-2:(h=o.lastIndex-m[2].length,p=m[1],o=m[3]===void 0?E:m[3]==='"'?Zt:Wt):o===Zt||o===Wt?o=E:o===Ft||o===zt?o=V:(o=E,i=void 0);let $=o===E&&n[c+1].startsWith("/>")?" ":"";r+=o===V?l+Te:h>=0?(s.push(p),l.slice(0,h)+Et+l.slice(h)+b+$):l+b+(h===-2?c:$)}return[Yt(n,r+(n[e]||"<?>")+(t===2?"</svg>":t===3?"</math>":"")),s]},F=class n{constructor({strings:t,_$litType$:e},s){let i;this.parts=[];let r=0,o=0,c=t.length-1,l=this.parts,[p,m]=Qt(t,e);if(this.el=n.createElement(p,s),x.currentNode=this.el.content,e===2||e===3){let h=this.el.content.firstChild;h.replaceWith(...h.childNodes)}for(;(i=x.nextNode())!==null&&l.length<c;){if(i.nodeType===1){if(i.hasAttributes())for(let h of i.getAttributeNames())if(h.endsWith(Et)){let u=m[o++],$=i.getAttribute(h).split(b),y=/([.?@])?(.*)/.exec(u);l.push({type:1,index:r,name:y[2],strings:$,ctor:y[1]==="."?rt:y[1]==="?"?ot:y[1]==="@"?at:M}),i.removeAttribute(h)}else h.startsWith(b)&&(l.push({type:6,index:r}),i.removeAttribute(h));if(Gt.test(i.tagName)){let h=i.textContent.split(b),u=h.length-1;if(u>0){i.textContent=nt?nt.emptyScript:"";for(let $=0;$<u;$++)i.append(h[$],q()),x.nextNode(),l.push({type:2,index:++r});i.append(h[u],q())}}}else if(i.nodeType===8)if(i.data===xt)l.push({type:2,index:r});else{let h=-1;for(;(h=i.data.indexOf(b,h+1))!==-1;)l.push({type:7,index:r}),h+=b.length-1}r++}}static createElement(t,e){let s=T.createElement("template");return s.innerHTML=t,s}};function P(n,t,e=n,s){if(t===C)return t;let i=s!==void 0?e._$Co?.[s]:e._$Cl,r=j(t)?void 0:t._$litDirective$;return i?.constructor!==r&&(i?._$AO?.(!1),r===void 0?i=void 0:(i=new r(n),i._$AT(n,e,s)),s!==void 0?(e._$Co??=[])[s]=i:e._$Cl=i),i!==void 0&&(t=P(n,i._$AS(n,t.values),i,s)),t}var it=class{constructor(t,e){this._$AV=[],this._$AN=void 0,this._$AD=t,this._$AM=e}get parentNode(){return this._$AM.parentNode}get _$AU(){return this._$AM._$AU}u(t){let{el:{content:e},parts:s}=this._$AD,i=(t?.creationScope??T).importNode(e,!0);x.currentNode=i;let r=x.nextNode(),o=0,c=0,l=s[0];for(;l!==void 0;){if(o===l.index){let p;l.type===2?p=new I(r,r.nextSibling,this,t):l.type===1?p=new l.ctor(r,l.name,l.strings,this,t):l.type===6&&(p=new lt(r,this,t)),this._$AV.push(p),l=s[++c]}o!==l?.index&&(r=x.nextNode(),o++)}return x.currentNode=T,i}p(t){let e=0;for(let s of this._$AV)s!==void 0&&(s.strings!==void 0?(s._$AI(t,s,e),e+=s.strings.length-2):s._$AI(t[e])),e++}},I=class n{get _$AU(){return this._$AM?._$AU??this._$Cv}constructor(t,e,s,i){this.type=2,this._$AH=d,this._$AN=void 0,this._$AA=t,this._$AB=e,this._$AM=s,this.options=i,this._$Cv=i?.isConnected??!0}get parentNode(){let t=this._$AA.parentNode,e=this._$AM;return e!==void 0&&t?.nodeType===11&&(t=e.parentNode),t}get startNode(){return this._$AA}get endNode(){return this._$AB}_$AI(t,e=this){t=P(this,t,e),j(t)?t===d||t==null||t===""?(this._$AH!==d&&this._$AR(),this._$AH=d):t!==this._$AH&&t!==C&&this._(t):t._$litType$!==void 0?this.$(t):t.nodeType!==void 0?this.T(t):Jt(t)?this.k(t):this._(t)}O(t){return this._$AA.parentNode.insertBefore(t,this._$AB)}T(t){this._$AH!==t&&(this._$AR(),this._$AH=this.O(t))}_(t){this._$AH!==d&&j(this._$AH)?this._$AA.nextSibling.data=t:this.T(T.createTextNode(t)),this._$AH=t}$(t){let{values:e,_$litType$:s}=t,i=typeof s=="number"?this._$AC(t):(s.el===void 0&&(s.el=F.createElement(Yt(s.h,s.h[0]),this.options)),s);if(this._$AH?._$AD===i)this._$AH.p(e);else{let r=new it(i,this),o=r.u(this.options);r.p(e),this.T(o),this._$AH=r}}_$AC(t){let e=Kt.get(t.strings);return e===void 0&&Kt.set(t.strings,e=new F(t)),e}k(t){Tt(this._$AH)||(this._$AH=[],this._$AR());let e=this._$AH,s,i=0;for(let r of t)i===e.length?e.push(s=new n(this.O(q()),this.O(q()),this,this.options)):s=e[i],s._$AI(r),i++;i<e.length&&(this._$AR(s&&s._$AB.nextSibling,i),e.length=i)}_$AR(t=this._$AA.nextSibling,e){for(this._$AP?.(!1,!0,e);t!==this._$AB;){let s=qt(t).nextSibling;qt(t).remove(),t=s}}setConnected(t){this._$AM===void 0&&(this._$Cv=t,this._$AP?.(t))}},M=class{get tagName(){return this.element.tagName}get _$AU(){return this._$AM._$AU}constructor(t,e,s,i,r){this.type=1,this._$AH=d,this._$AN=void 0,this.element=t,this.name=e,this._$AM=i,this.options=r,s.length>2||s[0]!==""||s[1]!==""?(this._$AH=Array(s.length-1).fill(new String),this.strings=s):this._$AH=d}_$AI(t,e=this,s,i){let r=this.strings,o=!1;if(r===void 0)t=P(this,t,e,0),o=!j(t)||t!==this._$AH&&t!==C,o&&(this._$AH=t);else{let c=t,l,p;for(t=r[0],l=0;l<r.length-1;l++)p=P(this,c[s+l],e,l),p===C&&(p=this._$AH[l]),o||=!j(p)||p!==this._$AH[l],p===d?t=d:t!==d&&(t+=(p??"")+r[l+1]),this._$AH[l]=p}o&&!i&&this.j(t)}j(t){t===d?this.element.removeAttribute(this.name):this.element.setAttribute(this.name,t??"")}},rt=class extends M{constructor(){super(...arguments),this.type=3}j(t){this.element[this.name]=t===d?void 0:t}},ot=class extends M{constructor(){super(...arguments),this.type=4}j(t){this.element.toggleAttribute(this.name,!!t&&t!==d)}},at=class extends M{constructor(t,e,s,i,r){super(t,e,s,i,r),this.type=5}_$AI(t,e=this){if((t=P(this,t,e,0)??d)===C)return;let s=this._$AH,i=t===d&&s!==d||t.capture!==s.capture||t.once!==s.once||t.passive!==s.passive,r=t!==d&&(s===d||i);i&&this.element.removeEventListener(this.name,this,s),r&&this.element.addEventListener(this.name,this,t),this._$AH=t}handleEvent(t){typeof this._$AH=="function"?this._$AH.call(this.options?.host??this.element,t):this._$AH.handleEvent(t)}},lt=class{constructor(t,e,s){this.element=t,this.type=6,this._$AN=void 0,this._$AM=e,this.options=s}get _$AU(){return this._$AM._$AU}_$AI(t){P(this,t)}},Xt={M:Et,P:b,A:xt,C:1,L:Qt,R:it,D:Jt,V:P,I,H:M,N:ot,U:at,B:rt,F:lt},Ce=At.litHtmlPolyfillSupport;Ce?.(F,I),(At.litHtmlVersions??=[]).push("3.3.3");var te=(n,t,e)=>{let s=e?.renderBefore??t,i=s._$litPart$;if(i===void 0){let r=e?.renderBefore??null;s._$litPart$=i=new I(t.insertBefore(q(),r),r,void 0,e??{})}return i._$AI(n),i};var Mt=globalThis,A=class extends _{constructor(){super(...arguments),this.renderOptions={host:this},this._$Do=void 0}createRenderRoot(){let t=super.createRenderRoot();return this.renderOptions.renderBefore??=t.firstChild,t}update(t){let e=this.render();this.hasUpdated||(this.renderOptions.isConnected=this.isConnected),super.update(t),this._$Do=te(e,this.renderRoot,this.renderOptions)}connectedCallback(){super.connectedCallback(),this._$Do?.setConnected(!0)}disconnectedCallback(){super.disconnectedCallback(),this._$Do?.setConnected(!1)}render(){return C}};A._$litElement$=!0,A.finalized=!0,Mt.litElementHydrateSupport?.({LitElement:A});var Pe=Mt.litElementPolyfillSupport;Pe?.({LitElement:A});(Mt.litElementVersions??=[]).push("4.2.2");var ee=n=>(...t)=>({_$litDirective$:n,values:t}),ct=class{constructor(t){}get _$AU(){return this._$AM._$AU}_$AT(t,e,s){this._$Ct=t,this._$AM=e,this._$Ci=s}_$AS(t,e){return this.update(t,e)}update(t,e){return this.render(...e)}};var{I:bs}=Xt;var Me={},se=(n,t=Me)=>n._$AH=t;var ht=ee(class extends ct{constructor(){super(...arguments),this.key=d}render(n,t){return this.key=n,t}update(n,[t,e]){return t!==this.key&&(se(n),this.key=t),e}});var L=class extends Error{constructor(e,s){super(s.detail??`The server answered ${e}.`);this.status=e}},ne=n=>n instanceof L&&(n.status===401||n.status===403),Re=3e4,dt=class{constructor(t,e){this.base=t;this.token=e}async call(t,e){let s=t.startsWith("mark");return(await this.request(t,{method:"POST",body:JSON.stringify(e),keepalive:s})).json()}async me(){return(await this.request("me")).json()}async request(t,e={},s=!1){let i=this.token(),r=typeof i=="function"?await i({refresh:s}):i,o=await fetch(new URL(`v1/${t}`,this.base),{signal:AbortSignal.timeout(Re),credentials:i?"same-origin":"include",cache:"no-store",headers:{...e.body&&{"Content-Type":"application/json"},...r&&{Authorization:`Bearer ${r}`}},...e});if(o.ok)return o;let c=new L(o.status,await o.json().catch(()=>({})));if(o.status===401&&typeof i=="function"&&!s)return this.request(t,e,!0);throw c}};var ie="M4.5 17.5h15c-1.3-1.4-2-3-2-5V9.5a5.5 5.5 0 0 0-11 0v3c0 2-.7 3.6-2 5ZM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.75",re="M3.5 4.5h17v4h-17ZM5 8.5V18a1.5 1.5 0 0 0 1.5 1.5h11A1.5 1.5 0 0 0 19 18V8.5",Rt="M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17Z",ke={bell:ie,muted:`${ie}M3.5 3.5l17 17`,check:"m5 12.5 4.5 4.5L19 7.5",checkAll:"m2 12.5 4.5 4.5L16 7.5M12.5 17 22 7.5",unread:"M12 7.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Z",archive:`${re}M10 12.5h4`,unarchive:`${re}M12 16.5V12m-2 2 2-2 2 2`,clock:`${Rt}M12 7.5V12l3 2`,info:`${Rt}M12 11.5V16M12 8v.2`,alert:`${Rt}M12 8v4.5M12 16v.2`,more:"M5 11.5v1h1v-1ZM11.5 11.5v1h1v-1ZM18 11.5v1h1v-1Z",settings:"M4 7.5h8m5 0h3M4 16.5h3m5 0h8M14.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM9.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z",back:"m14.5 6-6 6 6 6",down:"m7 10 5 5 5-5",close:"m6 6 12 12M18 6 6 18",lock:"M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3"},g=n=>a`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${ke[n]}/></svg>`;var w=class{constructor(t,e){this.host=t;this.read=e}#e=Promise.resolve();#t;refresh(){return this.#t??=this.load(t=>(this.#t=void 0,this.read(t))),this.#t}load(t){return this.#e=this.#e.then(async()=>{try{this.value=await t(this.value),this.error=void 0}catch(e){this.error=e}this.host.requestUpdate()}),this.#e}},kt=25,ae=1e3,N=class extends w{constructor(e,s){super(e,async i=>{let r=Math.max(kt,i?.items.length??0),o=await s({limit:Math.min(r,ae)});for(;o.nextCursor&&o.items.length<r;)o=await oe(o,s,r-o.items.length);return o});this.page=s}more(){return this.load(async e=>e?oe(e,this.page,kt):this.page({limit:kt}))}};async function oe(n,t,e){if(!n.nextCursor)return n;let s=await t({limit:Math.min(e,ae),cursor:n.nextCursor});return{...s,items:[...n.items,...s.items]}}var Ie={Asmera:"Asmara",Calcutta:"Kolkata",Faeroe:"Faroe",Godthab:"Nuuk",Katmandu:"Kathmandu",Kiev:"Kyiv",Rangoon:"Yangon",Saigon:"Ho_Chi_Minh"},Le=n=>n.replace(/\w+$/,t=>Ie[t]??t),le=()=>[...new Set(["UTC",...Intl.supportedValuesOf("timeZone").map(Le)])].sort();var Ne=[["year",31536e3],["month",2592e3],["day",86400],["hour",3600],["minute",60]];function ce(n,t,e=Date.now()){let s=(e-Date.parse(n))/1e3,[i,r]=Ne.find(([,o])=>s>=o)??["second",1/0];return new Intl.RelativeTimeFormat(t,{numeric:"auto",style:"narrow"}).format(-Math.floor(s/r),i)}function z(n,t){return new Date(n).toLocaleString(t,{dateStyle:"medium",timeStyle:"short"})}function he(n){return n.replace(/[_-]+/g," ").replace(/^./,t=>t.toUpperCase())}function f(n,t={}){let e=new URLSearchParams(Object.entries(t).filter(s=>!!s[1]));return`#/${n}${e.size?`?${e}`:""}`}function W(n){return n.preventDefault(),Object.fromEntries([...new FormData(n.target)].map(([t,e])=>[t,String(e).trim()]))}var pt=(n,t={})=>e=>{let s=f(n,{...t,...W(e)});s===location.hash?window.dispatchEvent(new HashChangeEvent("hashchange")):location.hash=s},It=n=>n instanceof Error?n.message:String(n);function v(n,t,e=()=>n.refresh()){let s=a`<div class="callout bad" role="alert">
    ${g("alert")}<p>${n.value?"This may be out of date":"This could not be loaded"}: ${It(n.error)}</p>
    <button class="button" @click=${e}>Try again</button>
  </div>`,i=n.error?d:a`<p class="blank muted" role="status">Loading…</p>`;return a`${n.error?s:d}${n.value?t(n.value):i}`}var R=(n,t)=>a`<label class="labelled"><span>${n}</span>${t}</label>`,k=(n,t,e,s)=>R(n,a`<input class="field" id=${t} name=${t} value=${e[t]??""} list=${s??d}
      placeholder=${t==="userId"?"Their id":d} autocomplete="off">`),Ue={DISPATCHED:"good",SENT:"good",PENDING:"waiting",FAILED:"bad"},Z=n=>a`<span class="pill ${Ue[n]??""}">${he(n.toLowerCase())}</span>`,U=n=>a`<time datetime=${n} title=${n}>${z(n)}</time>`,de=n=>a`<time datetime=${n} title=${z(n)}>${ce(n,"en")}</time>`,K=(n,t)=>`${n.toLocaleString()} ${t}${n===1?"":"s"}`;function S(n){let[t,e]=[[86400,"d"],[3600,"h"],[60,"min"]].find(([s])=>n>=s)??[1,"s"];return`${(n/t).toLocaleString(void 0,{maximumFractionDigits:1})} ${e}`}var J=n=>a`<pre tabindex="0">${n}</pre>`;function ut(n){let{rawJSON:t}=JSON;return JSON.parse(n,(e,s,i)=>typeof s=="number"&&t&&i?.source&&i.source!==String(s)?t(i.source):s)}var G=n=>JSON.stringify(n,null,2);async function mt(n,t,e){let s=await n.request(t,{method:"POST",body:JSON.stringify(e)});return ut(await s.text())}var Oe={sourceReaders:"Hinted recipients and followers who may read the source",parentReaders:"Hinted recipients and followers who may read the source\u2019s first parent",hintedReaders:"Hinted recipients who may read the source, and no followers",hintedOnly:"Hinted recipients, whether or not they may read the source, and no followers"},$t=class{constructor(t,e,{type:s}){this.shell=t;this.catalog=e;let i=e.categories.flatMap(({events:r})=>r);this.#t=i.find(({key:r})=>r===s)??i[0],this.#e=e.categories.find(({events:r})=>r.some(o=>o===this.#t)),this.#s=e.language,this.main=new w(t,()=>{let r=this.#o?ut(this.#o):void 0;return mt(t.client,"previewNotification",{eventType:this.#t?.key??"",locale:this.#s,reason:this.#n,timeZone:this.#i,payload:r})}),this.#t&&this.main.refresh()}#e;#t;#s;#n="direct";#i="";#r="inbox";#o;render(){let[t,e]=[this.#t,this.#e];if(!t||!e)return a`<h1>Catalog</h1><div class="card blank">${g("bell")}<p>The catalog has no event types</p></div>`;let{categories:s}=this.catalog;return a`<h1>Catalog</h1>
      <div class="catalog">
        <nav class="card" aria-label="Event types">
          ${s.map(i=>De(i,s,t))}
        </nav>
        <div class="stack">${He(t,e,s)}${this.#a(t)}</div>
      </div>`}#a({locales:t,reasons:e=[],categoryByReason:s}){let i=(h,u,$,y)=>a`<div class="segments" role="group" aria-label=${h}>
        ${u.map(H=>a`<button aria-pressed=${H===$} @click=${()=>y(H)}>${H}</button>`)}
      </div>`,r=h=>{this.#r=h,this.shell.requestUpdate()},o=h=>{this.#s=h,this.main.refresh()},c=h=>{this.#n=h,this.main.refresh()},l=({target:h})=>{this.#i=h.value,this.main.refresh()},p=new Set(["direct","following",...e,...s.map(({reason:h})=>h)]),m=h=>{this.#o=W(h).payload,this.main.refresh()};return a`<section class="card stack">
      <h2>Preview</h2>
      <div class="heading">
        ${i("Channel",["inbox",...this.catalog.channels],this.#r,r)}
        ${i("Language",[...new Set([this.catalog.language,...t])],this.#s,o)}
      </div>
      <div class="heading">
        ${i("Reason",[...p],this.#n,c)}
        <select class="field" aria-label="Time zone" @change=${l}>
          <option value="">The default time zone</option>
          ${le().map(h=>a`<option>${h}</option>`)}
        </select>
      </div>
      ${v(this.main,h=>Ve(h,this.#r))}
      <form class="stack" @submit=${m}>
        ${R("Payload",a`<textarea class="field" name="payload" rows="12" spellcheck="false" .value=${this.#o||(G(this.main.value?.payload)??"")}></textarea>`)}
        <div class="cluster"><button class="button">Render</button><span class="muted">Nothing is sent or stored.</span></div>
      </form>
    </section>`}};function De(n,t,e){let s=({key:o},c)=>a`<li><a id="type-${o}${c?`-${c}`:""}" href=${f("catalog",{type:o})} aria-current=${!c&&o===e.key}>
      ${o} ${c?a`<span class="muted">if ${c}</span>`:d}
    </a></li>`,i=o=>o.categoryByReason.filter(c=>c.category===n.key).map(({reason:c})=>s(o,c)),r=[...n.events.map(o=>s(o)),...t.flatMap(({events:o})=>o.flatMap(i))];return a`<h2>${n.name}</h2>${r.length?a`<ul>${r}</ul>`:a`<p class="muted">No event types</p>`}`}function He({key:n,title:t,body:e,url:s,actions:i=[],audience:r,categoryByReason:o},c,l){let p=(h,u)=>u?a`<dt>${h}</dt><dd><code>${u}</code></dd>`:d,m=o.flatMap(({reason:h,category:u})=>l.filter(({key:$})=>$===u).map($=>pe(`If ${h}`,$)));return a`<section class="card stack">
    <div class="heading"><h2 class="large">${n}</h2><a href=${f("events",{eventType:n})}>Recent events</a></div>
    <dl>
      <dt>Audience</dt><dd>${Oe[r]}</dd>
      ${pe("Category",c)}${m}
      ${p("Title",t)}${p("Body",e)}${p("URL",s)}
      ${i.map(h=>p(`Action ${h.key}`,`${h.label} \u2192 ${h.url}`))}
    </dl>
  </section>`}function pe(n,{name:t,description:e,required:s,channels:i}){return a`<dt>${n}</dt>
    <dd>
      <div class="cluster">${t}${s?" (required)":""} ${i.map(r=>a`<span class="pill">${Be(r)}</span>`)}</div>
      <p class="muted">${e}</p>
    </dd>`}function Be({channel:n,optIn:t,delaySeconds:e,windowSeconds:s,unlessRead:i}){let r=e&&`after ${S(e)}`,o=s&&`digest of ${S(s)}`;return[n,t&&"opt-in",r,o,i&&"unless read"].filter(Boolean).join(" \xB7 ")}function Ve({error:n,title:t,body:e,url:s,actions:i=[],channels:r},o){if(n)return a`<div class="callout bad">${g("alert")}<p>The templates fail on this payload: ${n}</p></div>`;let c=r.find(({channel:l})=>l===o);return c?qe(c):a`<div class="stage"><div class="card sample">
    ${g("bell")}<div>
      <b dir="auto">${t}</b><p class="muted" dir="auto">${e}</p><code class="muted">${s}</code>
      <div class="cluster">${i.map(l=>a`<bdi class="pill" title=${l.url}>${l.label}</bdi>`)}</div>
    </div>
  </div></div>`}function qe({contentType:n,body:t}){if(!n)return a`<p class="stage muted">${t}</p>`;if(n.startsWith("text/html"))return ht(t,je(t));try{return J(G(ut(t)))}catch{return J(t)}}function je(n){return a`<iframe title="The message as HTML" src="mail.html" sandbox="allow-same-origin" @load=${({target:e})=>{let s=e,i=s.contentDocument?.documentElement;i&&(i.innerHTML=n,i.addEventListener("click",r=>r.preventDefault()),new ResizeObserver(()=>s.setAttribute("height",String(i.offsetHeight))).observe(i))}}></iframe>`}var Fe={"":"Any",PENDING:"Pending",DISPATCHED:"Dispatched",FAILED:"Failed",CANCELLED:"Cancelled",undelivered:"A message failed"},ft=class{constructor(t,e,s){this.catalog=e;this.params=s;let{status:i,eventType:r,sourceType:o,sourceId:c,userId:l}=s,m={...i==="undelivered"?{failedDeliveries:!0}:{status:i},eventType:r,sourceType:o,sourceId:c,userId:l};this.main=new N(t,h=>t.client.call("listNotificationEvents",{...m,...h})),this.main.refresh()}render(){let{params:t}=this,e=([i,r])=>a`<option value=${i} ?selected=${i===t.status}>${r}</option>`,s=this.catalog.categories.flatMap(({events:i})=>i.map(({key:r})=>a`<option value=${r}></option>`));return a`<h1>Events</h1>
      <form class="card filters" role="search" @submit=${pt("events")}>
        ${k("Event type","eventType",t,"types")}<datalist id="types">${s}</datalist>
        ${k("Source type","sourceType",t)}
        ${k("Source id","sourceId",t)}
        ${k("User id","userId",t)}
        ${R("Status",a`<select class="field" id="status" name="status">${Object.entries(Fe).map(e)}</select>`)}
        <button id="search" class="button primary">Search</button>
      </form>
      ${v(this.main,i=>this.#e(i))}`}#e({items:t,nextCursor:e}){if(!t.length){let i=Object.keys(this.params).length>0;return a`<div class="card blank">${g("bell")}<p>${i?"No event matches":"No event has been logged yet"}</p></div>`}let s=i=>a`<tr>
      <td><a href=${f("events",{id:i.id,userId:this.params.userId})}>${i.eventType}</a> <span class="muted">#${i.id}</span></td>
      <td>${i.sourceType} ${i.sourceId}</td>
      <td>${Z(i.status)} ${i.errorCode?a`<code class="muted">${i.errorCode}</code>`:d}</td>
      <td class="muted">${de(i.createdAt)}</td>
    </tr>`;return a`<div class="card flush">
      <table class="events"><thead><tr><th>Event</th><th>Source</th><th>Status</th><th>Logged</th></tr></thead><tbody>${t.map(s)}</tbody></table>
      ${e?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:d}
    </div>`}};var ze={3600:"hour",21600:"6 hours",86400:"day",604800:"week"},ue=n=>n.reduce((t,e)=>t+e,0);function We(n){let t=10**Math.floor(Math.log10(Math.max(n/2,1)));return 2*t*Math.max(1,Math.ceil(n/2/t))}function gt(n,{buckets:t,bucketSeconds:e},s){let i=t.map(u=>ue(s.map(({of:$})=>$(u)))),[r,o]=[ue(i),Math.max(...i)],c=We(o),l=e*t.length,p=l>86400,m=u=>u&&new Date(u.start).toLocaleString(void 0,p?{month:"short",day:"numeric"}:{timeStyle:"short"}),h=(u,$)=>{let y=c,H=s.map(({of:Q,tone:_t})=>(y-=Q(u),Pt`<rect class=${_t} x=${$+.12} y=${y} width="0.76" height=${Q(u)}/>`)),ve=s.map(({name:Q,of:_t})=>`${Q}: ${_t(u).toLocaleString()}`);return Pt`<g><title>${[z(u.start),...ve].join(`
`)}</title><rect class="slot" x=${$} width="1" height=${c}/>${H}</g>`};return a`<section class="card chart">
    <div class="heading">
      <h2>${n}</h2>
      <p class="cluster muted">${s.length>1?s.map(({name:u,tone:$})=>a`<span class="key ${$}">${u}</span>`):d}</p>
    </div>
    <p class="figure">${r.toLocaleString()} <span class="muted">in the last ${ze[l]??S(l)}</span></p>
    <div class="plot" role="img" aria-label="${n} over time: ${r} in all, and at most ${o} in ${S(e)}">
      <div class="y">${[c,c/2,0].map(u=>a`<span>${u.toLocaleString(void 0,{notation:"compact"})}</span>`)}</div>
      <svg viewBox="0 0 ${t.length} ${c}" preserveAspectRatio="none">${t.map(h)}</svg>
      <div class="x"><span>${m(t[0])}</span><span>${m(t[t.length/2])}</span><span>Now</span></div>
      <div class="scale">Each bar is ${S(e)}</div>
    </div>
  </section>`}var O=class{constructor(t,e){this.shell=t;this.done=e}#e;#t;#s=()=>document.querySelector("dialog");button(t,e,s){return a`<button class="button" aria-label="${t}: ${e}" @click=${()=>{this.#e={input:s,what:e},this.shell.requestUpdate(),this.#s()?.showModal()}}>${t}</button>`}render(){return a`<dialog class="card" aria-labelledby="question">
        <form method="dialog" @submit=${({submitter:e})=>e?.id==="replay"&&this.#n()}>
          <h2 id="question">Replay ${this.#e?.what}?</h2>
          <p>What has failed is queued again, and goes out to its recipients. What was sent is left alone.</p>
          <div class="cluster"><button class="button">Cancel</button><button id="replay" class="button primary">Replay</button></div>
        </form>
      </dialog>
      <div role="status">${this.#t?a`<p class="callout ${this.#t.tone}">${this.#t.text}</p>`:d}</div>`}async#n(){if(this.#e){try{let{events:t,messages:e}=await this.shell.client.call("replayNotificationFailures",this.#e.input);this.#t={text:`Queued ${K(t,"event")} and ${K(e,"message")} again.`,tone:"good"}}catch(t){this.#t={text:`The replay failed: ${It(t)}`,tone:"bad"}}this.done()}}};var Ze={60:"Hour",360:"6 hours",1440:"Day",10080:"Week"},Ke=1e5;function D(n,t){return n.reduce((s,i)=>s+i[t],0).toLocaleString()+(n.some(s=>s[t]>=Ke)?"+":"")}function me(n){return n.some(({due:t})=>t)?S(Math.max(...n.map(t=>t.oldestSeconds))):"\u2013"}var vt=class{#e;#t;constructor(t,{minutes:e="1440"}){this.#e=e,this.main=this.live=new w(t,()=>t.client.call("getNotificationStats",{minutes:Number(e)})),this.#t=new O(t,()=>this.main.refresh()),this.main.refresh()}render(){let t=([e,s])=>a`<a id="span-${e}" href=${f("overview",{minutes:e})} aria-current=${e===this.#e}>${s}</a>`;return a`<div class="heading"><h1>Overview</h1><nav class="segments" aria-label="Span">${Object.entries(Ze).map(t)}</nav></div>
      ${this.#t.render()}
      ${v(this.main,e=>[Je(e),Ge(e),this.#s(e)])}`}#s({events:t,channels:e}){let s=(i,r,o,c)=>a`<tr>
      <th scope="row">${i}</th>
      <td>${D([r],"due")}</td><td>${me([r])}</td><td>${D([r],"waiting")}</td>
      <td>${r.failed?a`<a class="bad" href=${f("events",o)}>${D([r],"failed")}</a>`:0}</td>
      <td>${r.failed?c:d}</td>
    </tr>`;return a`<section class="card flush">
      <h2>Queues</h2>
      <table class="figures">
        <thead><tr><th>Queue</th><th>Due</th><th>Oldest</th><th>Waiting</th><th>Failed</th><th><span class="unseen">Replay</span></th></tr></thead>
        <tbody>
          ${s("Events",t,{status:"FAILED"},this.#t.button("Replay all","every failed event and message",{}))}
          ${e.map(({channel:i,...r})=>s(i,r,{status:"undelivered"},this.#t.button("Replay",`the failures on ${i}`,{channel:i})))}
        </tbody>
      </table>
    </section>`}};function Je({events:n,channels:t}){let e=[n,...t],s=(i,r,o,c=!1)=>a`<section class="card"><h2>${i}</h2><p class="figure ${c?"bad":""}">${r}</p><p class="muted">${o}</p></section>`;return a`<div class="tiles">
    ${s("Backlog",D(e,"due"),"Due, and not yet taken")}
    ${s("Oldest",me(e),"Longest wait in the backlog")}
    ${s("Waiting",D(e,"waiting"),"Scheduled, retrying or in hand")}
    ${s("Failed",D(e,"failed"),"Kept until replayed",e.some(({failed:i})=>i))}
  </div>`}function Ge(n){return a`<div class="charts">
    ${gt("Events logged",n,[{name:"Events",tone:"accent",of:t=>t.events}])}
    ${gt("Messages sent",n,[{name:"Messages",tone:"good",of:t=>t.messagesSent}])}
    ${gt("Failures",n,[{name:"Events",tone:"bad",of:t=>t.eventsFailed},{name:"Messages",tone:"waiting",of:t=>t.messagesFailed}])}
  </div>`}var yt=class{constructor(t,e){this.params=e;let{id:s="",userId:i}=e;this.main=this.live=new N(t,async r=>{let o=await mt(t.client,"getNotificationEvent",{id:s,userId:i,...r});return{...o,items:o.recipients}}),this.#e=new O(t,()=>this.main.refresh()),this.main.refresh()}#e;render(){let t=this.main.value,{id:e}=this.params,s=t?[...t.destinations,...t.items.flatMap(r=>r.deliveries)]:[],i=t?.nextCursor||[t?.event,...s].some(r=>r?.status==="FAILED");return a`<div class="heading">
        <div>
          <p class="muted"><a href=${f("events")}>Events</a> / #${e}</p>
          <h1 dir="auto">${t?.title||t?.event.eventType||"Event"}</h1>
        </div>
        ${i?this.#e.button("Replay failures",`the failures of event ${e}`,{eventId:e}):d}
      </div>
      ${this.#e.render()}
      <div class="trace">
        <div class="stack">
          <section class="card flush"><h2>Recipients</h2>${this.#t()}${v(this.main,r=>this.#s(r))}</section>
          ${t?.destinations.length?Qe(t):d}
        </div>
        ${t?Xe(t):d}
      </div>`}#t(){let{id:t,userId:e}=this.params;return a`<form class="question" @submit=${pt("events",{id:t})}>
      ${k("Why did this user not get it?","userId",this.params)}
      <button id="explain" class="button">Explain</button>
      ${e?a`<a href=${f("events",{id:t})}>Show everybody</a>`:d}
    </form>`}#s({event:t,items:e,nextCursor:s}){if(!e.length){let i=t.status==="DISPATCHED"?"Nobody was hinted, and nobody followed the source.":"The event has not been dispatched.";return a`<p class="entry muted">${i}</p>`}return a`<ul>${e.map(Ye)}</ul>
      ${s?a`<button class="more" @click=${()=>this.main.more()}>Show more</button>`:d}`}};function Ye({userId:n,reason:t,category:e,inInbox:s,read:i,code:r,explanation:o,deliveries:c}){let l=s?a`<span class="pill good">${i?"Read":"Unread"}</span>`:a`<span class="pill">Not there</span>`;return a`<li class="entry">
    <div><a href=${f("events",{userId:n})}>${n}</a><p class="muted">${[t,e].filter(Boolean).join(" \xB7 ")}</p></div>
    <div class="outcomes">${fe("inbox",l,o,[r])}${c.map($e)}</div>
  </li>`}function $e({channel:n,status:t,code:e,explanation:s,attempts:i,dueAt:r,sentAt:o,messageId:c,feedback:l}){let p=o?U(o):r&&a`Due ${U(r)}`,m=t==="SENT"&&!l,h=a`<p class=${m?"muted":""}>${s}</p>`,u=[!m&&e,i>0&&K(i,"attempt"),c&&`message ${c}`];return fe(n,l?a`<span class="pill bad">${l==="bounced"?"Bounced":"Spam"}</span>`:Z(t),a`${p}${h}`,u)}function fe(n,t,e,s){return a`<span class="channel">${n}</span><span>${t}</span>
    <div>${e}<p class="muted">${s.filter(Boolean).join(" \xB7 ")}</p></div>`}function Qe({destinations:n}){let t=e=>a`<li class="entry"><b>${e.address}</b><div class="outcomes">${$e(e)}</div></li>`;return a`<section class="card flush"><h2>${n.some(({guest:e})=>e)?"Guests and destinations":"Destinations"}</h2><ul>${n.map(t)}</ul></section>`}function Xe({event:n}){let{eventType:t,sourceType:e,sourceId:s,errorCode:i,errorMessage:r,attempts:o,notBefore:c}=n,l=(p,m)=>m?a`<dt>${p}</dt><dd>${m}</dd>`:d;return a`<section class="card stack facts">
    <h2>Event</h2>
    ${i?a`<div class="callout bad">${g("alert")}<p><code>${i}</code><br>${r}</p></div>`:d}
    <dl>
      ${l("Status",Z(n.status))}
      ${l("Type",a`<a href=${f("events",{eventType:t})}>${t}</a>`)}
      ${l("Source",a`<a href=${f("events",{sourceType:e,sourceId:s})}>${e} ${s}</a>`)}
      ${l("Logged",U(n.createdAt))}
      ${l("Not before",c&&U(c))}
      ${l("Expires",n.expiresAt&&U(n.expiresAt))}
      ${l("Failed attempts",o)}
    </dl>
    <h3>Payload</h3>
    ${n.withheld?a`<p class="muted">Not shown: its type is sensitive, or is not in the catalog.</p>`:J(G(n.payload))}
  </section>`}var Y="belfry-console-token",ts=1e4,ge={overview:"Overview",events:"Events",catalog:"Catalog"},Lt=class extends A{constructor(){super(...arguments);this.client=new dt(new URL("..",import.meta.url),()=>sessionStorage.getItem(Y)??void 0);this.catalog=new w(this,()=>this.client.call("getNotificationCatalog",{}));this.#e=""}#e;#t;createRenderRoot(){return this}connectedCallback(){super.connectedCallback(),window.addEventListener("hashchange",async()=>{let e=document.activeElement?.id;this.#n(),await this.updateComplete,(document.getElementById(e??"")??this.querySelector("main"))?.focus({preventScroll:!0})}),setInterval(()=>!document.hidden&&this.#t?.live?.refresh(),ts),this.#s()}async#s(){await this.catalog.refresh(),this.#n()}#n(){let[e="",s]=location.hash.replace(/^#\/?/,"").split(/\?(.*)/),i=Object.fromEntries(new URLSearchParams(s)),r=this.catalog.value;this.#e=e in ge?e:"overview",!r||this.catalog.error?this.#t=void 0:e==="catalog"?this.#t=new $t(this,r,i):e!=="events"?this.#t=new vt(this,i):this.#t=i.id?new yt(this,i):new ft(this,r,i),this.requestUpdate()}#i(e){e?sessionStorage.setItem(Y,e.replace(/^Bearer\s+/i,"")):sessionStorage.removeItem(Y),this.#s()}render(){let e=[this.catalog.error,this.#t?.main.error].find(ne),s=([i,r])=>a`<a href="#/${i}" aria-current=${i===this.#e?"page":d}>${r}</a>`;return a`<header class="bar">
        <span class="brand"><img src="icon.svg" alt="" width="26" height="26">Belfry</span>
        <nav aria-label="Sections">${e?d:Object.entries(ge).map(s)}</nav>
        ${sessionStorage.getItem(Y)?a`<button class="button" @click=${()=>this.#i()}>Forget token</button>`:d}
      </header>
      <main tabindex="-1">${e instanceof L?this.#r(e):ht(this.#t,this.#t?.render()??v(this.catalog,()=>d,()=>this.#s()))}</main>`}#r({status:e,message:s}){return a`<form class="card gate" @submit=${i=>this.#i(W(i).token)}>
      ${g("lock")}
      <h1>${e===401?"You are not signed in":"You are not an operator"}</h1>
      <p>The console needs the scope <code>operate</code>. Sign in to the application as an operator and reload, or paste a token.</p>
      <p class=${sessionStorage.getItem(Y)?"failure":"muted"} role="status">The server said: ${s}</p>
      ${R("Bearer token",a`<input class="field" name="token" type="password" autocomplete="off" pattern="[ -~]+" required>`)}
      <button class="button primary">Use token</button>
      <p class="muted">It is kept in this tab until you close it.</p>
    </form>`}};customElements.define("belfry-console",Lt);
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
