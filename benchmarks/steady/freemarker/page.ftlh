<#macro panel title kind="plain">
  <section class="${kind}"><h2>${title?capitalize}</h2><#nested></section>
</#macro>
<#function rating reviews>
  <#local sum = 0>
  <#list reviews as review><#local sum += review.stars></#list>
  <#return sum / reviews?size>
</#function>
<html><head><title>Page ${page + 1}</title></head><body>
<nav><#list 0..<30 as n><#if n == page><b>${n + 1}</b><#else><a href="?page=${n?c}">${n + 1}</a></#if></#list></nav>
<#list products?sort_by("price") as product>
  <@panel title=product.name kind=product?item_parity>
    <p id="p${product.id?c}">${product.price?string["#,##0.00"]}<#if product.price gt 150> with free delivery</#if></p>
    <p>${product.tags?map(tag -> "#" + tag?upper_case)?join(", ", "no tags")}</p>
    <#list product.reviews?filter(review -> review.stars gt 1)>
      <ul title="${rating(product.reviews)?string["0.0"]}">
      <#items as review><li>${review.author?cap_first}: ${review.text?truncate(60)} ${""?left_pad(review.stars, "*")}</li></#items>
      </ul>
    <#else>
      <i>Be the first to review "${product.name?keep_before(" ")}"</i>
    </#list>
  </@panel>
</#list>
</body></html>
