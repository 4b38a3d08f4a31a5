"""What Burnish knows of Django, Flask, FastAPI and SQLAlchemy. It is all data, and all here."""

from burnish.index.summary import Danger
from burnish.quality.semantic.words import members, table

# Requests.
REQUESTS = table("request req self.request self.req")
REQUEST_OBJECTS = members("flask quart bottle", "request") | table(
    "fastapi.Request() starlette.requests.Request() django.http.HttpRequest() "
    "django.http.request.HttpRequest() rest_framework.request.Request() flask.Request()"
)
REQUEST_DATA = table(
    "args form values json data files cookies headers GET POST FILES COOKIES META body "
    "query_params path_params query params match_info get_json get_data query_string referrer "
    "stream forms view_args"
)
MAYBE_ABSENT = table("authorization referrer content_length content_type")
# The keys of these are a model's own fields.
MODEL_DUMPS = table("dict model_dump jsonable_encoder")
FORM_DATA = table("cleaned_data validated_data")
# A value of these types, or of these fields of a form, leaves no room for text.
HARMLESS_TYPES = table("int float bool Literal UUID UUID4 Decimal date datetime PositiveInt")
HARMLESS_FIELDS = tuple(
    f"{kind}Field"
    for kind in table("Integer Float Decimal Boolean Choice UUID Slug Date DateTime Regex Related")
)
RECEIVING = table("recv recvfrom get_argument get_query_argument get_body_argument receive_text")

REQUEST_COROUTINES = members("fastapi.Request() starlette.requests.Request()", "json body form")

# Routes. A value in one segment of a path holds no slash, so it leaves no folder and names no host.
ROUTE_DECORATORS = table("route get post put patch delete websocket api_route")
URL_PATTERNS = members("django.urls", "path re_path") | table("django.conf.urls.url")
ONE_SEGMENT = Danger.PATH | Danger.HOST
CONVERTERS = {"path": 0} | dict.fromkeys(("int", "float", "uuid", "slug", "any"), Danger.EVERY)
INJECTED = table("Depends Security")
INJECTED_TYPES = table("dep deps session db user service request response background settings")
RUNNING_LATER = table("add_task delay submit to_thread enqueue")
COMMAND_DECORATORS = table("command option argument")

# Responses.
HTML_RESPONSES = table("HttpResponse HTMLResponse make_response HttpResponseBadRequest")
MARKED_SAFE = table("mark_safe Markup SafeString")
REDIRECTS = table(
    "redirect HttpResponseRedirect HttpResponsePermanentRedirect RedirectResponse HTTPFound"
)
FILE_RESPONSES = table("send_file FileResponse")
SESSIONS = table("flask.session quart.session request.session self.request.session")
ACCESS_CHECKS = table(
    "user owner permission permissions perm perms staff admin admins superuser access allowed "
    "authorize authorized can passes"
)

ESCAPES = table("markupsafe.escape flask.escape django.utils.html.escape bleach.clean")
CLEANERS = {
    **dict.fromkeys(
        table(
            "escape conditional_escape format_html format_html_join escapejs render_to_string "
            "render_template jsonify"
        ),
        Danger.HTML,
    ),
    **dict.fromkeys(
        table("secure_filename slugify get_valid_filename url_for reverse reverse_lazy"),
        Danger.EVERY,
    ),
    "safe_join": Danger.PATH,
    "url_has_allowed_host_and_scheme": Danger.HOST,
}

# Databases.
RAW_SQL = table("execute executemany executescript exec_driver_sql raw read_sql fetchrow fetchval")
SQL_TEXT = members("sqlalchemy sqlalchemy.sql sqlalchemy.sql.expression sqlmodel", "text")
MANAGERS = table("objects query")
ONE_ROW = table("get first last create latest earliest one one_or_none get_or_404 first_or_404")
ROW_OR_404 = table("get_object_or_404 get_or_404")
ROWS_OF = table("query select")
SESSION_NAMES = table("session db db_session")
QUERY_STEPS = table(
    "all filter filter_by exclude order_by distinct annotate using select_for_update join where "
    "limit offset select_related prefetch_related options only defer iterator"
)
QUERY_READS = table("get filter count exists first all create get_or_create exclude")
EAGER_LOADING = table("select_related prefetch_related options")
EAGER_RELATIONS = table("joined selectin subquery")
VALIDATORS = table("validator field_validator")
DURATION_FIELD = "django.db.models.DurationField()"
COLUMNS = ("Field", "Column", "mapped_column")
DJANGO_KEYS = ("ForeignKey", "OneToOneField")
RELATIONS = (*DJANGO_KEYS, "relationship", "Relationship")
# These give None when there is no such row.
MAYBE_A_ROW = table("first last find_one one_or_none scalar_one_or_none")
OWNERS = table("user owner author creator account user_id owner_id author_id")
# In these, `== None` and `== False` build SQL, which `is` would not.
CONDITION_TAKERS = table(
    "where filter having and_ or_ not_ join outerjoin case any has exists filter_by on"
)

# The base classes that add only these methods. Fields, and attributes made from them, may be more.
_DJANGO_MODEL = table(
    "save asave delete adelete refresh_from_db arefresh_from_db full_clean clean clean_fields "
    "validate_unique validate_constraints get_deferred_fields save_base serializable_value "
    "prepare_database_save unique_error_message date_error_message get_constraints from_db check "
    "DoesNotExist MultipleObjectsReturned NotUpdated objects"
)
_PYDANTIC_MODEL = table(
    "model_construct model_copy model_dump model_dump_json model_json_schema model_post_init "
    "model_parametrized_name model_rebuild model_validate model_validate_json dict json copy "
    "model_validate_strings parse_obj parse_raw parse_file from_orm construct schema schema_json "
    "validate update_forward_refs"
)
MODEL_METHODS = {
    "django.db.models.Model": _DJANGO_MODEL,
    "pydantic.BaseModel": _PYDANTIC_MODEL,
    "sqlalchemy.orm.DeclarativeBase": table("metadata registry"),
}
