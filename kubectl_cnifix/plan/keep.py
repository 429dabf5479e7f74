"""How to make a fix outlast the next upgrade or sync."""

from __future__ import annotations

from collections.abc import Sequence

from kubectl_cnifix.cni.base import Install
from kubectl_cnifix.cni.owners import Owner, owner_of
from kubectl_cnifix.model import fields, yamlio
from kubectl_cnifix.model.fields import Edit
from kubectl_cnifix.model.objects import Obj, Ref
from kubectl_cnifix.plan import Plan, edited

_PATCH = "`kubectl cnifix apply --dry-run -o patch`"
_OWN_SETTINGS = {
    "EKS": "the add-on's configuration values",
    "Talos": "the machine configuration",
    "k0s": "the k0s cluster configuration",
    "addon-manager": "your provider's add-on settings",
}


def how_to_keep(plan: Plan) -> tuple[str, str]:
    """A sentence, and the YAML it refers to, if any."""
    install = plan.install
    holder = plan.operator or next(iter(install.agents), None)
    owner = owner_of(holder.obj) if holder else Owner("manifest", is_live=False)
    each_values = [install.helm_values(intent) for fix in plan.fixes for intent in fix.intents]
    values = {key: value for each in each_values for key, value in each.items()} if all(each_values) else {}
    if plan.is_operated and not (owner.helm_release and values):
        return (
            f"The operator reads this ConfigMap and rolls the change out. Keep it beside the Installation: {_PATCH}.",
            "",
        )
    if owner.name == "RKE2":
        opening = (
            f"RKE2 manages this install and will undo the change. Keep it in the HelmChartConfig {owner.helm_release}"
        )
        if not values:
            return f"{opening} where the chart has a value for it; {_PATCH} shows what must result.", ""
        metadata = {"name": owner.helm_release, "namespace": "kube-system"}
        chart = {"apiVersion": "helm.cattle.io/v1", "kind": "HelmChartConfig", "metadata": metadata}
        return f"{opening}:", yamlio.dump({**chart, "spec": {"valuesContent": yamlio.dump(values)}})
    opening = f"{owner.name} manages this install and may undo the change."
    if owner.helm_release and values:
        return f"{opening} Add to the Helm values of {owner.helm_release}:", yamlio.dump(values)
    if owner.helm_release:
        return f"{opening} The chart has no value for all of it, so give a Kustomize post-renderer {_PATCH}.", ""
    if owner.name in _OWN_SETTINGS:
        return f"{opening} Make it in {_OWN_SETTINGS[owner.name]} too; {_PATCH} shows it.", ""
    if owner.is_live:
        return f"{opening} Commit the output of {_PATCH} to its source.", ""
    return f"Applying the manifest again resets the values it declares. Keep the output of {_PATCH} with it.", ""


def kustomize_patch(installs: Sequence[Install], edits: Sequence[Edit]) -> str:
    """The planned edits and those of earlier fixes, as one YAML document for each object."""
    objects = installs[0].snapshot.objects if installs else {}
    refs = (ref for each in installs for ref in (*(workload.ref for workload in each.workloads), *each.wanted()))
    values = {ref: fields.our_values(objects.get(ref)) for ref in refs}
    for ref, own in edited(edits).items():
        values.setdefault(ref, {}).update({edit.path: edit.new for edit in own})
    return "---\n".join(_document(ref, values[ref], objects.get(ref)) for ref in sorted(values) if values[ref])


def _document(ref: Ref, values: dict[fields.Path, object], live: Obj | None) -> str:
    managers = {entry.get("manager") for entry in (live or {}).get("metadata", {}).get("managedFields", ())}
    is_new = live is None or (managers == {fields.MANAGER} and len(values) == len(live.get("data", ())))
    place = "Save as a file of its own, under `resources:`." if is_new else "Goes under `patches:`."
    return f"# {place} Never `kubectl apply --server-side` a partial object.\n" + yamlio.dump(
        fields.partial(ref, values, live)
    )
