"""What shop systems call their columns. A new shop is one entry here.

Names are compared without case and punctuation, so `*Title` and `Title` are the same.
"""

from dataclasses import dataclass

from exchange.formats.table import FileTable


@dataclass(frozen=True)
class Shop:
    label: str
    signs: tuple[str, ...]  # a table with a title and two of these columns comes from this shop
    title: tuple[str, ...]  # of several names, the first that the table has and fills is taken
    id: tuple[str, ...]
    picture: tuple[str, ...]
    fields: tuple[str, ...] = ()
    escapes_html: bool = False  # it writes & as &amp;

    @property
    def names(self) -> tuple[str, ...]:
        return self.signs + self.title + self.id + self.picture + self.fields


SHOPS = [
    Shop(
        "eBay image-guided translation set",
        signs=("project_name", "set_name", "image_file"),
        title=("source",),
        id=("image_id",),
        picture=("image_file",),
        fields=("project_name", "set_name"),
    ),
    Shop(
        "eBay listings",
        signs=(
            *("PicURL", "Item photo URL", "CustomLabel", "Custom label (SKU)", "ConditionID", "StartPrice"),
            *("Relationship", "Listing site", "Variation details", "Bestandseinheit", "Variantendetails"),
        ),
        title=("Title", "Titel", "Angebotstitel"),
        id=("Item number", "ItemID", "Artikelnummer", "CustomLabel", "Custom label (SKU)", "Bestandseinheit"),
        picture=("PicURL", "Item photo URL"),
        fields=("Category name", "eBay category 1 name", "Condition", "C:Brand", "C:Marke"),
    ),
    Shop(
        "Shopify products",
        signs=("Handle", "URL handle", "Body (HTML)", "Image Src", "Variant SKU", "Option1 Name"),
        title=("Title",),
        id=("Handle", "URL handle"),
        picture=("Image Src", "Product image URL"),
        fields=("Vendor", "Type", "Product Category"),
    ),
    Shop(
        "WooCommerce products",
        signs=("Is featured?", "Visibility in catalog", "Regular price", "Tax status", "Regulärer Preis"),
        title=("Name",),
        id=("ID", "SKU", "Artikelnummer"),
        picture=("Images", "Bilder"),
        fields=("Categories", "Kategorien"),
        escapes_html=True,
    ),
    Shop(
        "Magento products",
        signs=("store_view_code", "attribute_set_code", "product_websites", "base_image", "url_key"),
        title=("name",),
        id=("sku",),
        picture=("base_image", "image"),
        fields=("categories",),
    ),
    Shop(
        "Amazon flat file",
        signs=(
            *("item_sku", "contribution_sku", "seller-sku", "feed_product_type", "external_product_id"),
            *("main_image_url", "record_action", "amzn1.volt.ca.product_id_type", "brand_name"),
            *("main_product_image_locator", "bullet_point1", "asin1", "listing-id", "parentage_level"),
        ),
        title=("item_name", "product_name"),
        id=("item_sku", "contribution_sku", "seller-sku", "sku"),
        picture=("main_image_url", "main_product_image_locator", "image-url"),
        fields=("brand_name", "brand", "feed_product_type", "product_type"),
    ),
    Shop(
        "PrestaShop products",
        signs=(
            *("Active (0/1)", "URL rewritten", "Price tax excluded", "Price tax included", "Tax rules ID"),
            *("Categories (x,y,z...)", "Image URLs (x,y,z...)", "Price (tax excl.)", "Price (tax incl.)"),
        ),
        title=("Name",),
        id=("Product ID", "ID", "Reference"),
        picture=("Image URLs (x,y,z...)", "Image"),
        fields=("Categories (x,y,z...)", "Category", "Manufacturer", "Reference"),
    ),
    Shop(
        "commercetools products",
        signs=("variantId", "prices", "slug.en", "slug.de"),
        title=(),  # `name.en` and `name.de` are found by their languages, as in any table
        id=("key", "sku"),
        picture=("images",),
        fields=("categories",),
    ),
    Shop(
        "Google Merchant feed",
        signs=("image_link", "availability", "google_product_category", "gtin"),
        title=("title",),
        id=("id",),
        picture=("image_link",),
        fields=("brand", "product_type", "google_product_category", "condition"),
    ),
]


def shop_of(table: FileTable) -> Shop | None:
    for shop in SHOPS:
        signs = {table.find(name) for name in shop.signs} - {None}
        if len(signs) >= 2 and (not shop.title or table.find(*shop.title) is not None):
            return shop
    return None
