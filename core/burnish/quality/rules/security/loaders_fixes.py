"""Fixes for loaders that trust their input."""

import re

from burnish.quality.fixes.arguments import with_arguments, with_keywords, without_argument
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.loaders import DESERIALISE, XML
from burnish.quality.semantic.names import name_of


@fixes(DESERIALISE)
def _only_data(site: FixSite) -> Fixes:
    call, title = site.call, "Load only plain data"
    if call.name == "torch.load":
        yield site.fix(title, *with_keywords(site, call.node, weights_only="True"))
    elif call.name == "numpy.load":
        yield site.fix(title, without_argument(site, call.node, "allow_pickle"))
    elif call.name.startswith("yaml."):
        loader = call.argument(1, "Loader")
        need(loader is None or name_of(site.scope, loader).startswith("yaml."))
        safe = site.imported(
            "yaml.safe_load_all" if call.method.endswith("_all") else "yaml.safe_load"
        )
        yield site.fix(
            title, site.replace(call.node, f"{safe}({site.text(need(call.argument(0, 'stream')))})")
        )


@fixes(XML)
def _no_entities(site: FixSite) -> Fixes:
    call, title = site.call, "Do not expand entities"
    if call.method == "XMLParser":
        yield site.fix(title, *with_keywords(site, call.node, resolve_entities="False"))
    elif call.method == "setFeature":
        yield site.fix(title, site.replace(call.args[1], "False"))
    elif call.name.startswith("lxml.") and call.method != "iterparse":
        parser = f"{site.imported('lxml.etree.XMLParser')}(resolve_entities=False)"
        yield site.fix(title, with_arguments(site, call.node, f"parser={parser}"))
    elif call.name.startswith("xml.") and site.file.depends_on("defusedxml"):
        defused = re.sub(r"^xml(?:\.etree|\.dom)?", "defusedxml", call.name)
        yield site.fix(title, site.replace(call.node.func, site.imported(defused)))
