{# Well-known sources by category. "name.*" is the bare name, or the name with any country's suffix. A common prefix such
   as www. or m. may come first, and "ads" may follow. Other subdomains differ: mail.google.com is no search. #}
{% macro get_known_sources() %}
    {{ return({
        'search': [
            'google.*', 'adwords', 'bing.*', 'microsoft', 'msn.*', 'yahoo.*', 'duckduckgo.*', 'baidu.*', 'yandex.*',
            'ya.ru', 'ecosia.*', 'naver.*', 'daum.*', 'seznam.*', 'sogou.*', 'so.com', 'qwant.*', 'startpage.*',
            'brave', 'search.brave.com', 'aol.*', 'ask', 'ask.com', 'kagi.*', 'mojeek.*', 'swisscows.*', 'dogpile.*',
            'coccoc.*', 'rambler.*', 'go.mail.ru', 'com.google.android.googlequicksearchbox',
        ],
        'social': [
            'facebook.*', 'fb', 'fb.com', 'fb.me', 'meta', 'messenger', 'messenger.com', 'instagram.*', 'ig', 'threads.*',
            'twitter.*', 'x', 'x.com', 't.co', 'linkedin.*', 'lnkd.in', 'pinterest.*', 'pin.it', 'reddit.*', 'redd.it',
            'tiktok.*', 'snapchat.*', 'tumblr.*', 'quora.*', 'whatsapp.*', 'wa.me', 'telegram.*', 't.me', 'discord.*',
            'bluesky', 'bsky.app', 'mastodon', 'mastodon.social', 'vk', 'vk.com', 'ok.ru', 'weibo.*', 'wechat.*', 'line',
            'line.me', 'zhihu.*', 'xiaohongshu.*', 'xing.*', 'nextdoor.*', 'medium.com', 'meetup.*', 'flickr.*', 'yelp.*',
            'tripadvisor.*', 'stackoverflow.*', 'news.ycombinator.com', 'com.facebook.katana', 'com.instagram.android',
            'com.linkedin.android', 'com.twitter.android', 'com.reddit.frontpage', 'com.pinterest', 'org.telegram.messenger',
        ],
        'video': [
            'youtube.*', 'youtu.be', 'yt', 'vimeo.*', 'twitch.*', 'dailymotion.*', 'rumble.*', 'bilibili.*', 'youku.*',
            'iqiyi.*', 'wistia.*', 'ted.com', 'netflix.*', 'hulu.*', 'disneyplus.*', 'com.google.android.youtube',
        ],
        'shopping': [
            'amazon.*', 'ebay.*', 'etsy.*', 'walmart.*', 'alibaba.*', 'aliexpress.*', 'rakuten.co.jp', 'mercadolibre.*',
            'mercadolivre.*', 'allegro.*', 'idealo.*', 'pricerunner.*', 'kelkoo.*', 'shopzilla.*', 'shopify', 'shop.app',
            'google shopping', 'igshopping', 'shopping.google.com', 'shopping.yahoo.com', 'shopping.yahoo.co.jp',
            'shopping.naver.com',
        ],
        'assistant': [
            'chatgpt.*', 'openai', 'chat.openai.com', 'claude', 'claude.ai', 'perplexity.*', 'gemini', 'gemini.google.com',
            'copilot', 'copilot.com', 'copilot.microsoft.com', 'deepseek', 'chat.deepseek.com', 'grok', 'grok.com',
            'chat.mistral.ai', 'meta.ai', 'poe.com', 'you.com',
        ],
    }) }}
{% endmacro %}

{# Payment and sign-in providers, which redirect a visitor back to the site. Subdomains match too. #}
{% macro get_payment_domains() %}
    {{ return([
        'paypal.*', 'stripe.*', 'klarna.*', 'adyen.*', 'adyenpayments.com', 'braintreegateway.com', 'checkout.com',
        'worldpay.*', 'squareup.com', 'square.link', 'mollie.*', 'sofort.*', 'giropay.*', 'ideal.nl', 'trustly.*',
        'afterpay.*', 'clearpay.*', 'affirm.com', 'sezzle.*', 'zip.co', 'venmo.*', 'authorize.net', '2checkout.com',
        'paddle.com', 'gocardless.*', 'sagepay.*', 'opayo.*', 'skrill.*', 'payu.*', 'przelewy24.pl', 'razorpay.*',
        'paytm.*', 'alipay.*', 'mercadopago.*', 'pagseguro.uol.com.br', 'redsys.es', 'saferpay.com', 'datatrans.com',
        'vipps.no', 'mobilepay.*', 'twint.ch', 'payfast.*', 'paystack.*', 'pay.google.com', 'payments.google.com',
        'pay.amazon.*', 'payments.amazon.*', 'pay.shopify.com', 'checkout.shopify.com', 'cardinalcommerce.com',
        'arcot.com', 'accounts.google.*', 'appleid.apple.com', 'login.microsoftonline.com', 'login.live.com',
    ]) }}
{% endmacro %}

{# Domains whose subdomains belong to different owners: hosting, and proxies that translate or cache a page. #}
{% macro get_multi_tenant_domains() %}
    {{ return([
        'myshopify.com', 'wixsite.com', 'squarespace.com', 'wordpress.com', 'blogspot.com', 'substack.com', 'webflow.io',
        'github.io', 'gitlab.io', 'netlify.app', 'vercel.app', 'pages.dev', 'web.app', 'firebaseapp.com', 'appspot.com',
        'herokuapp.com', 'azurewebsites.net', 'cloudfront.net', 'amazonaws.com', 'hubspotpagebuilder.com', 'zendesk.com',
        'translate.goog', 'googleusercontent.com', 'ampproject.org', 'archive.org', 'translatetheweb.com', 'turbopages.org',
    ]) }}
{% endmacro %}

{# Click ids, in order of precedence, with the source and medium that each implies. Networks also add the last two
   to unpaid links. #}
{% macro get_click_ids() %}
    {{ return({
        'gclid': ['google', 'cpc'], 'gbraid': ['google', 'cpc'], 'wbraid': ['google', 'cpc'], 'msclkid': ['bing', 'cpc'],
        'yclid': ['yandex', 'cpc'], 'dclid': ['doubleclick', 'display'], 'ttclid': ['tiktok', 'cpc'],
        'twclid': ['twitter', 'cpc'], 'li_fat_id': ['linkedin', 'cpc'], 'sccid': ['snapchat', 'cpc'],
        'rdt_cid': ['reddit', 'cpc'], 'srsltid': ['google', 'organic'], 'fbclid': ['facebook', 'referral'],
    }) }}
{% endmacro %}
